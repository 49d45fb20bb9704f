// Uses the web demo as a visitor would: node chromium.mjs BROWSER ADDRESS CORPUS PICTURES. See check-web.
import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { PNG } from 'pngjs';

const [executablePath, address, corpus, pictures] = process.argv.slice(2);

const SOFTWARE_WEBGPU = [
  '--enable-unsafe-webgpu',
  '--use-webgpu-adapter=swiftshader',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  // It would take the software compiler's longest kernels for a hang.
  '--disable-gpu-watchdog',
];
const VIEWPORT = { width: 960, height: 600 };
const PATIENCE_MS = 20 * 60_000;
const COUNT = 9;
// The steps for which a shot is given to show.
const STEPS = 12;
// Channels that are this far apart make a pixel coloured, or two pixels different. The floor and the sky are grey.
const CONTRAST = 40;
// A crowd covers at least this many pixels, and a shot moves at least this many.
const LEAST_CROWD_PIXELS = 3000;
const LEAST_MOVED_PIXELS = 200;

// What `check` leaves out: colliders, particle ragdolls, an explosion, a character that is compressed with meshopt,
// props, a spring and a cut. The explosion is overhead, to drive everyone into the colliders.
const SCENE = `
camera = { position = [0, 3, 7] }
collider = [
  { shape = "heightfield", file = "ground.png", spacing = 3, height = 0.3 },
  { shape = "box", half_extents = [0.5, 0.3, 0.5], position = [-1.5, 0.3, 0] },
  { shape = "box", half_extents = [0.2, 0.2, 0.2], position = [-0.8, 0.6, 1], mass = 200, color = "#c09040" },
  { shape = "box", half_extents = [0.2, 0.2, 0.2], position = [-0.8, 1.1, 1], mass = 200, color = "#c09040" },
  { shape = "capsule", radius = 0.04, half_length = 0.4, mass = 2, color = "#4040ff" },
]
ragdoll = [
  { state = "limp", position = [-1.5, 0.7, 0], tint = "#ff8060" },
  { rig = "particle-humanoid", position = [0, 0.3, 0], tint = "#60b0ff" },
  { rig = "zombie_meshopt.glb", height = 1.8, position = [1.5, 0.3, 0] },
  { position = [2.8, 0.8, 0], tint = "#60ff80" },
]
event = [
  { at = 0, ragdoll = 3, action = "attach", collider = 4, limb = "forearm_r", position = [0, -0.5, 0] },
  { at = 0, ragdoll = 3, action = "drag", limb = "head", target = [2.8, 2.5, 0], stiffness = 2e4, damping = 2e3, max_force = 3e3, until = 1 },
  { at = 0, ragdoll = 3, action = "sever", limb = "thigh_l" },
  { at = 0.05, action = "explode", position = [0, 3.5, 1], radius = 6, impulse = 400 },
]`;

const browser = await chromium.launch({ executablePath, args: SOFTWARE_WEBGPU });
const context = await browser.newContext({ viewport: VIEWPORT, permissions: ['clipboard-read', 'clipboard-write'] });
context.setDefaultTimeout(PATIENCE_MS);
const page = await context.newPage();

// Chromium reports WebGPU's validation errors and WGSL's warnings on the console.
const complaint = new Promise((_, reject) => {
  page.on('pageerror', reject);
  page.on('crash', () => reject(new Error('the page crashed')));
  page.on('console', (message) => {
    if (['error', 'warning'].includes(message.type())) reject(new Error(`on the console: ${message.text()}`));
  });
});

async function trial(what, work) {
  const started = Date.now();
  const found = await Promise.race([work(), complaint]);
  console.log(`ok  ${what}${found ? `: ${found}` : ''} (${Math.round((Date.now() - started) / 1000)} s)`);
}

const titled = (text) => page.waitForFunction((text) => document.title.endsWith(text), text, { polling: 100 });
const ready = () => page.waitForSelector('#check:enabled');
const frames = async (count) => {
  for (let frame = 0; frame < count; frame++) await page.evaluate(() => new Promise(requestAnimationFrame));
};
const press = async (...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};

// Returns the pixels below the page's header, once the viewer has had time to draw what was asked of it.
async function photograph(name) {
  await frames(4);
  const { width, data } = PNG.sync.read(await page.screenshot({ path: join(pictures, `${name}.png`) }));
  const { y: top } = await page.locator('#viewer').boundingBox();
  const pixel = (_, at) => ({ x: at % width, y: Math.floor(at / width), rgb: [...data.subarray(4 * at, 4 * at + 3)] });
  return Array.from({ length: data.length / 4 }, pixel).filter(({ y }) => y >= top);
}

const differ = (a, b) => a.rgb.some((level, channel) => Math.abs(level - b.rgb[channel]) > CONTRAST);
const differing = (a, b) => a.filter((pixel, at) => differ(pixel, b[at]));
const isColoured = ({ rgb }) => Math.max(...rgb) - Math.min(...rgb) > CONTRAST;

// The pixels that go when the meshes are hidden.
async function crowdPixels(name) {
  const shown = await photograph(name);
  await press('Digit1');
  const crowd = differing(shown, await photograph(`${name}-hidden`));
  await press('Digit1');
  assert(crowd.length > LEAST_CROWD_PIXELS, `the crowd covers only ${crowd.length} pixels of ${name}.png`);
  return crowd;
}

// The coloured pixel with the most others close by, which is well inside a ragdoll.
function broadest(crowd) {
  const coloured = crowd.filter(isColoured);
  const around = (one) => coloured.filter(({ x, y }) => Math.hypot(x - one.x, y - one.y) < 12).length;
  const ranked = coloured.filter((_, at) => at % 20 === 0).map((pixel) => ({ ...pixel, around: around(pixel) }));
  return ranked.sort((a, b) => b.around - a.around)[0];
}

async function replay(name, first) {
  await press('KeyR');
  await titled('paused at step 0');
  await frames(4);
  await first?.();
  await press(...Array(STEPS).fill('KeyN'));
  await titled(`paused at step ${STEPS}`);
  return photograph(name);
}

async function drop(...files) {
  const session = await context.newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await session.send('Input.dispatchDragEvent', { type, x: VIEWPORT.width / 2, y: VIEWPORT.height / 2, data });
  }
}

async function refusalOf(...files) {
  const heard = page.waitForEvent('console', (message) => message.text().startsWith('error: '));
  await drop(...files);
  return (await heard).text();
}

async function outputOf(button, name) {
  await page.click(button);
  await ready();
  await photograph(name);
  return page.textContent('#output');
}

try {
  await trial('a browser without WebGPU is told so', async () => {
    const bare = await context.newPage();
    await bare.addInitScript(() => delete Navigator.prototype.gpu);
    await bare.goto(address);
    assert.match(await bare.locator('#failure:visible').textContent(), /needs WebGPU/);
    await bare.screenshot({ path: join(pictures, 'no-webgpu.png') });
    await bare.close();
  });

  await trial('the kernels compile, with progress', async () => {
    await page.goto(`${address}?scene=demo&count=${COUNT}&paused`);
    await page.getByText(/Compiling kernels: [1-9]\d* of \d+/).waitFor();
    await page.screenshot({ path: join(pictures, 'compiling.png') });
    await ready();
    await titled(`demo, ${COUNT} on the GPU, paused at step 0`);
    await photograph('viewer');
    return page.textContent('#status');
  });

  let crowd;
  await trial('the crowd appears', async () => {
    await page.focus('#viewer');
    await press('KeyP', 'KeyH');
    crowd = await crowdPixels('crowd');
    return `${crowd.length} pixels`;
  });

  let left;
  await trial('a click changes what happens, and nothing else does', async () => {
    const { x, y } = broadest(crowd);
    left = await replay('left-alone');
    const shot = await replay('shot', () => page.mouse.click(x, y).then(() => frames(8)));
    // Only coloured pixels count, so that a ragdoll must have moved.
    const moved = differing(left, shot).filter(isColoured).length;
    assert(moved > LEAST_MOVED_PIXELS, `a click at ${x}, ${y} moved only ${moved} pixels`);
    assert.equal(differing(left, await replay('left-alone-again')).length, 0);
    return `${moved} pixels moved`;
  });

  await trial('the run moves to the CPU and back', async () => {
    for (const backend of ['CPU', 'GPU']) {
      await press('KeyX');
      await titled(`on the ${backend}, paused at step ${STEPS}`);
      const moved = differing(left, await photograph(`moved-to-${backend.toLowerCase()}`)).length;
      assert(moved < LEAST_MOVED_PIXELS, `${moved} pixels changed on the way to the ${backend}`);
    }
  });

  await trial('check passes in both mappings', async () => {
    const output = await outputOf('#check', 'check');
    assert.match(output, /ok .* ragdoll mapping[^]*ok .* team mapping[^]*All checks passed/);
    return output;
  });

  await trial('the benchmark gives a table and JSON', async () => {
    await page.click('#show-bench');
    await page.fill('#bench-options', '--count none');
    assert.match(await outputOf('#bench', 'bench-refused'), /^error: .*'none'/);
    await page.fill('#bench-options', 'demo --count 16 --seconds 0.3');
    const output = await outputOf('#bench', 'bench');
    assert.match(output, /software adapter[^]*demo +cpu +16[^]*demo +gpu \(software\) +16/);
    await page.click('#copy-json');
    const { rows, other_mapping: teams } = JSON.parse(await page.evaluate(() => navigator.clipboard.readText()));
    const clocks = [...rows, ...teams].map((row) => row.step_ms.median > 0 && `${row.backend} ${row.clock}`);
    assert.deepEqual(clocks, ['cpu wall', 'gpu timestamps', 'gpu timestamps']);
    await page.click('#close');
    return `\n${output}`;
  });

  await trial('a file that cannot be used is refused, and the run goes on', async () => {
    const damaged = join(pictures, 'damaged.glb');
    writeFileSync(damaged, 'glTF, but no more');
    assert.match(await refusalOf(damaged), /damaged\.glb/);
    assert.match(await refusalOf(join(corpus, 'formats/kenney_character.fbx')), /cannot be read in a browser/);
    await photograph('refused');
    await titled(`demo, ${COUNT} on the GPU, paused at step ${STEPS}`);
  });

  await trial('a dropped character loads', async () => {
    await drop(join(corpus, 'gltf/CesiumMan.glb'));
    await titled('CesiumMan, 100 on the GPU, paused at step 0');
    return `${(await crowdPixels('dropped')).length} pixels`;
  });

  await trial('a character of several files loads', async () => {
    const folder = join(corpus, 'gltf/RiggedFigure');
    await drop(...readdirSync(folder).map((name) => join(folder, name)));
    await titled('RiggedFigure, 100 on the GPU, paused at step 0');
    return `${(await crowdPixels('dropped-together')).length} pixels`;
  });

  await trial('a dropped scene looks the same on the GPU and the CPU', async () => {
    const ground = new PNG({ width: 3, height: 3 });
    ground.data.forEach((_, at) => (ground.data[at] = at % 4 === 3 || at < 12 ? 255 : 64));
    writeFileSync(join(pictures, 'ground.png'), PNG.sync.write(ground));
    writeFileSync(join(pictures, 'yard.toml'), SCENE);
    await drop(join(pictures, 'ground.png'), join(pictures, 'yard.toml'), join(corpus, 'formats/zombie_meshopt.glb'));
    await titled('yard, 4 on the GPU, paused at step 0');
    const start = await photograph('yard');
    const onGpu = await replay('yard-gpu');
    await press('KeyX');
    await titled(`on the CPU, paused at step ${STEPS}`);
    const [moved, apart] = [start, await replay('yard-cpu')].map((other) => differing(onGpu, other).length);
    assert(moved > LEAST_CROWD_PIXELS && apart < LEAST_MOVED_PIXELS, `${moved} pixels moved, and ${apart} differ`);
    return `${moved} pixels moved, and ${apart} differ`;
  });
} finally {
  await browser.close();
}
