// The checks of .ci/gltf: node gltf.cjs INSPECT SAMPLES OUT
const { spawnSync } = require("child_process");
const fs = require("fs");
const path = require("path");
const { issuesOf } = require("./validate.cjs");

const [inspect, samples, out] = process.argv.slice(2);
const FORMS = { binary: ["copy.glb"], embedded: ["copy.gltf"], beside: ["copy.gltf", "--with-files"] };

function run(program, ...words) {
    const { status, stdout, stderr } = spawnSync(program, words, { encoding: "utf8", maxBuffer: Infinity });
    if (status !== 0) throw new Error(`${path.basename(words[0])}: ${stderr}${stdout}`.trim());
    return stdout;
}

const numbers = (value) => (value && typeof value === "object" ? Object.values(value).flatMap(numbers) : [value]);

// The tolerance is a share of the largest number expected.
function near(what, found, expected, tolerance) {
    const [ours, theirs] = [found, expected].map(numbers);
    const margin = tolerance * Math.max(...theirs.map(Math.abs));
    const agrees = (number, at) => (number === null) === (theirs[at] === null) && Math.abs(number - theirs[at]) <= margin;
    if (ours.length !== theirs.length || !ours.every(agrees)) {
        throw new Error(`${what}: ${JSON.stringify(found)} for ${JSON.stringify(expected)}`);
    }
}

// What `inspect` makes of a file, against what three.js made of the original.
function matchExpected(file, expected) {
    const geometry = expected.instanced ?? expected;
    const rays = geometry.rays.map(({ origin, direction }) => `--ray=${origin},${direction.map((it) => 3 * it)}`);
    const found = JSON.parse(run(inspect, file, "--json", ...rays));
    const corners = (bounds) => bounds && [bounds.min, bounds.max];
    near("bounds", corners(found.bounds), corners(geometry.bounds), 1e-4);
    found.nodes.sort((a, b) => a.index - b.index);
    found.cameras.sort((a, b) => a.node - b.node);
    for (const [key, all, exact, measured, tolerance] of [
        ["nodes", expected.nodes, ["index", "name"], "world", 1e-5],
        ["rays", geometry.rays, ["node"], "distance", 1e-3],
        ["cameras", expected.cameras, ["node"], "projection", 1e-4],
    ]) {
        const facts = (items) => JSON.stringify(items.map((item) => exact.map((field) => item[field])));
        if (facts(found[key]) !== facts(all)) throw new Error(`${key}: ${facts(found[key])} for ${facts(all)}`);
        all.forEach((item, at) => near(`${key}[${at}]`, found[key][at][measured], item[measured], tolerance));
    }
    const others = found.omissions.filter((omission) => !/^images\[\d+\] is missing/.test(omission));
    if (others.length) throw new Error(`omissions: ${others}`);
}

async function errorCounts(file) {
    const counts = {};
    for (const { code } of (await issuesOf(file)).filter((it) => it.severity === 0)) counts[code] = (counts[code] ?? 0) + 1;
    return counts;
}

async function check(model) {
    const expected = JSON.parse(fs.readFileSync(`${model}.expected.json`));
    matchExpected(model, expected);
    const before = await errorCounts(model);
    for (const [form, [name, ...flags]] of Object.entries(FORMS)) {
        const copy = path.join(out, path.basename(model), form, name);
        fs.mkdirSync(path.dirname(copy), { recursive: true });
        run(inspect, model, "--export", copy, ...flags);
        run(process.execPath, path.join(samples, "gltf/same.mjs"), model, copy);
        matchExpected(copy, expected);
        const added = Object.entries(await errorCounts(copy)).filter(([code, count]) => count > (before[code] ?? 0));
        if (added.length) throw new Error(`${copy}: the validator finds ${added.map(([code]) => code)}`);
    }
}

async function main() {
    const models = ["gltf", "gltf-rich"].flatMap((set) => {
        const names = fs.readdirSync(path.join(samples, set), { recursive: true }).sort();
        const found = names.filter((name) => /\.gl(b|tf)$/.test(name)).map((name) => path.join(samples, set, name));
        if (!found.length) throw new Error(`there is no model in ${path.join(samples, set)}`);
        return found;
    });
    let faults = 0;
    for (const model of models) {
        await check(model).catch((error) => {
            console.error(`${model}: ${error.message}`);
            faults += 1;
        });
    }
    console.log(`${models.length} models, ${faults} with a fault`);
    process.exitCode = faults ? 1 : 0;
}

main();
