// Runs Khronos's glTF validator on each model in a folder, and fails on any error or warning.
const fs = require("fs");
const path = require("path");
const { validateBytes } = require("gltf-validator");

async function main(folder) {
    const names = fs.readdirSync(folder).filter((name) => /\.gl(b|tf)$/i.test(name));
    let faults = 0;
    for (const name of names) {
        const { issues } = await validateBytes(new Uint8Array(fs.readFileSync(path.join(folder, name))));
        for (const { code, pointer, message } of issues.messages.filter((it) => it.severity <= 1)) {
            console.error(`${name}: ${code} at ${pointer}: ${message}`);
            faults += 1;
        }
    }
    console.log(`${names.length} files, ${faults} faults`);
    process.exitCode = faults > 0 || names.length === 0 ? 1 : 0;
}

main(process.argv[2]);
