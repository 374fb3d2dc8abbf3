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

// Items must agree in their `exact` fields, and be near in the `measured` one.
function matchItems(what, found, expected, exact, measured, tolerance) {
    const facts = (items) => JSON.stringify(items.map((item) => exact.map((field) => item[field])));
    if (facts(found) !== facts(expected)) throw new Error(`${what}: ${facts(found)} for ${facts(expected)}`);
    expected.forEach((item, at) => near(`${what}[${at}]`, found[at][measured], item[measured], tolerance));
}

// Runs `inspect` on a file, and holds its bounds and rays against those of `geometry`.
function matchGeometry(what, file, geometry, ...flags) {
    const rays = geometry.rays.map(({ origin, direction }) => `--ray=${origin},${direction.map((it) => 3 * it)}`);
    const found = JSON.parse(run(inspect, file, "--json", ...flags, ...rays));
    const corners = (bounds) => bounds && [bounds.min, bounds.max];
    near(`${what}bounds`, corners(found.bounds), corners(geometry.bounds), 1e-4);
    matchItems(`${what}rays`, found.rays, geometry.rays, ["node"], "distance", 1e-3);
    found.nodes.sort((a, b) => a.index - b.index);
    return found;
}

// What `inspect` makes of a file, against what three.js made of the original. `expected` knows of no skin or morph.
function matchExpected(file, expected, poses) {
    const found = matchGeometry("", file, poses[0] ?? expected.instanced ?? expected);
    found.cameras.sort((a, b) => a.node - b.node);
    matchItems("nodes", found.nodes, expected.nodes, ["index", "name"], "world", 1e-5);
    matchItems("cameras", found.cameras, expected.cameras, ["node"], "projection", 1e-4);
    const ofMissingImages = /^images\[\d+\] is missing|its emissive texture has no image$/;
    const others = found.omissions.filter((omission) => !ofMissingImages.test(omission));
    if (others.length) throw new Error(`omissions: ${others}`);
}

function matchPose(file, pose) {
    const flags = pose.clip === null ? [] : ["--clip", pose.clip, "--time", pose.time];
    const what = `${flags.join(" ") || "at rest"}: `;
    const listed = new Set(pose.nodes.map(({ index }) => index));
    const nodes = matchGeometry(what, file, pose, ...flags).nodes.filter(({ index }) => listed.has(index));
    matchItems(`${what}nodes`, nodes, pose.nodes, ["index"], "world", 1e-4);
    // With a 1 among them, the tolerance of weights is not a share.
    const weights = (node) => [1, ...(node.weights ?? [])];
    pose.nodes.forEach((node, at) => near(`${what}weights of node ${node.index}`, weights(nodes[at]), weights(node), 1e-4));
}

async function errorCounts(file) {
    const counts = {};
    for (const { code } of (await issuesOf(file)).filter((it) => it.severity === 0)) counts[code] = (counts[code] ?? 0) + 1;
    return counts;
}

async function check(model) {
    const expected = JSON.parse(fs.readFileSync(`${model}.expected.json`));
    const { poses } = fs.existsSync(`${model}.poses.json`) ? JSON.parse(fs.readFileSync(`${model}.poses.json`)) : { poses: [] };
    matchExpected(model, expected, poses);
    poses.forEach((pose) => matchPose(model, pose));
    // Each export is made in mid-play, which must leave no trace.
    const { clip = null, time } = poses[2] ?? {};
    const playing = clip === null ? [] : ["--clip", clip, "--time", time];
    const before = await errorCounts(model);
    for (const [form, [name, ...flags]] of Object.entries(FORMS)) {
        const copy = path.join(out, path.basename(model), form, name);
        fs.mkdirSync(path.dirname(copy), { recursive: true });
        run(inspect, model, "--export", copy, ...flags, ...playing);
        run(process.execPath, path.join(samples, "gltf/same.mjs"), model, copy);
        matchExpected(copy, expected, poses);
        const added = Object.entries(await errorCounts(copy)).filter(([code, count]) => count > (before[code] ?? 0));
        if (added.length) throw new Error(`${copy}: the validator finds ${added.map(([code]) => code)}`);
    }
    return poses.length;
}

// Small files whose right box was worked out from the specification.
const BOXES = {
    "skin-under-centimetre-armature.gltf": { min: [0, 0, 0], max: [1, 1, 0] },
    "morph-default-weight.gltf": { min: [0, 0, 2], max: [1, 1, 2] },
};

async function main() {
    for (const [name, bounds] of Object.entries(BOXES)) {
        matchGeometry(`${name}: `, path.join(samples, "gltf-cases", name), { bounds, rays: [] });
    }
    const models = ["gltf", "gltf-rich"].flatMap((set) => {
        const names = fs.readdirSync(path.join(samples, set), { recursive: true }).sort();
        const found = names.filter((name) => /\.gl(b|tf)$/.test(name)).map((name) => path.join(samples, set, name));
        if (!found.length) throw new Error(`there is no model in ${path.join(samples, set)}`);
        return found;
    });
    let [matched, faults] = [0, 0];
    for (const model of models) {
        try {
            matched += await check(model);
        } catch (error) {
            console.error(`${model}: ${error.message}`);
            faults += 1;
        }
    }
    console.log(`${models.length} models, ${faults} with a fault; ${matched} poses matched`);
    process.exitCode = faults ? 1 : 0;
}

main();
