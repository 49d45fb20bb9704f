// Compiles the WGSL files named on the command line, and a pipeline for each compute entry point. See check-dawn.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { create } from 'webgpu';

// The null back end runs Dawn's whole front end under the default limits, and needs no GPU.
const gpu = create(['backend=null']);
const device = await (await gpu.requestAdapter()).requestDevice();

async function complaints(code) {
  device.pushErrorScope('validation');
  const module = device.createShaderModule({ code });
  await device.popErrorScope();
  const { messages } = await module.getCompilationInfo();
  const found = [...messages].map(({ type, lineNum, message }) => `line ${lineNum}: ${type}: ${message}`);
  const entryPoints = [...code.matchAll(/@compute\b[^{]*?\bfn\s+(\w+)/g)].map((match) => match[1]);
  for (const entryPoint of found.length === 0 ? entryPoints : []) {
    await device
      .createComputePipelineAsync({ layout: 'auto', compute: { module, entryPoint } })
      .catch((error) => found.push(`${entryPoint}: ${error.message}`));
  }
  return { found, pipelines: entryPoints.length };
}

const divergent = `@compute @workgroup_size(8)
  fn main(@builtin(local_invocation_index) index: u32) { if index == 0 { workgroupBarrier(); } }`;
if ((await complaints(divergent)).found.length === 0) throw new Error('Dawn accepted a barrier in divergent code');

let failed = false;
for (const path of process.argv.slice(2)) {
  const { found, pipelines } = await complaints(readFileSync(path, 'utf8'));
  console.log(`${basename(path)}: ${found.length === 0 ? `ok, ${pipelines} compute pipelines` : 'FAILED'}`);
  found.forEach((complaint) => console.log(`  ${complaint}`));
  failed ||= found.length > 0;
}
// Dawn keeps Node's event loop alive.
process.exit(failed ? 1 : 0);
