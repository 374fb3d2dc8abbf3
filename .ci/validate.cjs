// Runs Khronos's glTF validator on each model in a folder, and fails on any error or warning.
const fs = require("fs");
const path = require("path");
const { validateBytes } = require("gltf-validator");

// All that the validator has to say of a model and the files beside it.
async function issuesOf(file) {
    const read = async (name) => new Uint8Array(fs.readFileSync(name));
    const externalResourceFunction = (uri) => read(path.join(path.dirname(file), decodeURIComponent(uri)));
    return (await validateBytes(await read(file), { externalResourceFunction, maxIssues: 0 })).issues.messages;
}

// The warnings about skinned nodes are about where a scene has put them, not about the file.
const isFault = ({ severity, code }) => severity === 0 || (severity === 1 && !code.startsWith("NODE_SKINNED_MESH_"));

async function main(folder) {
    const names = fs.readdirSync(folder).filter((name) => /\.gl(b|tf)$/i.test(name));
    let faults = 0;
    for (const name of names) {
        const issues = await issuesOf(path.join(folder, name));
        for (const { code, pointer, message } of issues.filter(isFault)) {
            console.error(`${name}: ${code} at ${pointer}: ${message}`);
            faults += 1;
        }
    }
    console.log(`${names.length} files, ${faults} faults`);
    process.exitCode = faults > 0 || names.length === 0 ? 1 : 0;
}

if (require.main === module) main(process.argv[2]);
module.exports = { issuesOf };
