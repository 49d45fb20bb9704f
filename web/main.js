// Starts the viewer on the canvas, and passes on the page's buttons and dropped files to src/bin/sinew/viewer/web.rs.

import { becomeBusy, dismissNotes, element, fail, nameAdapter, note, stop } from './page.js';
import init, * as sinew from './sinew.js';

// Of several files, the first kind here is opened. The others are taken for the files that it names.
const OPENED_FIRST = [/\.toml$/i, /\.(glb|gltf|vrm|fbx|cfg)$/i, /\.(bvh|vrma)$/i];
// The importers take no larger file, and copying one in could use up the program's memory.
const MOST_FILE_BYTES = 2 ** 30;

const canvas = element('viewer');

async function findAdapter() {
  if (!isSecureContext) return stop('This demo needs WebGPU, which browsers offer only over HTTPS or on localhost.');
  if (!navigator.gpu) return stop('This demo needs WebGPU, and this browser does not have it.');
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: 'high-performance' });
  return adapter ?? stop('This demo needs WebGPU, and this browser has it turned off or finds no GPU to use it on.');
}

// ?scene=pile&count=100&paused stands for `sinew view pile --count=100 --paused`.
function wordsOfAddress() {
  const query = new URLSearchParams(location.search);
  const options = [...query].filter(([name]) => name !== 'scene');
  const words = options.map(([name, value]) => (value ? `--${name}=${value}` : `--${name}`));
  const size = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(side, 1)).join('x');
  return ['view', query.get('scene') ?? 'demo', `--size=${size}`, ...words];
}

async function open(files) {
  dismissNotes();
  for (const file of files) {
    try {
      if (file.size > MOST_FILE_BYTES) throw new Error('it is over 1 GiB');
      sinew.addFile(file.name, new Uint8Array(await file.arrayBuffer()));
    } catch (error) {
      return note(`warning: nothing was opened, because ${file.name} cannot be read: ${error.message}`);
    }
  }
  const chosen = OPENED_FIRST.flatMap((kind) => files.filter(({ name }) => kind.test(name)))[0] ?? files[0];
  if (chosen) sinew.open(chosen.name);
  canvas.focus();
}

function showResults(hasOptions) {
  element('results').hidden = false;
  element('bench-form').hidden = !hasOptions;
}

function listen() {
  const onClick = (id, act) => element(id).addEventListener('click', act);
  onClick('open', () => element('files').click());
  onClick('check', () => {
    showResults(false);
    becomeBusy('Checking the GPU against the CPU');
    sinew.run(['check']);
  });
  onClick('show-bench', () => showResults(true));
  element('bench-form').addEventListener('submit', (event) => {
    event.preventDefault();
    becomeBusy('Timing');
    sinew.run(['bench', ...element('bench-options').value.split(/\s+/).filter(Boolean)]);
  });
  onClick('copy-output', () => navigator.clipboard.writeText(element('output').textContent));
  onClick('copy-json', () => navigator.clipboard.writeText(element('json').textContent));
  onClick('close', () => {
    element('results').hidden = true;
    canvas.focus();
  });
  onClick('note', dismissNotes);
  element('files').addEventListener('change', ({ target }) => open([...target.files]).then(() => (target.value = '')));
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', (event) => {
    event.preventDefault();
    open([...event.dataTransfer.files]);
  });
  // The right button and the wheel move the camera.
  for (const type of ['contextmenu', 'wheel']) {
    canvas.addEventListener(type, (event) => event.preventDefault(), { passive: false });
  }
}

try {
  const adapter = await findAdapter();
  if (adapter) {
    nameAdapter(adapter.info);
    await init();
    sinew.view(canvas, wordsOfAddress());
    listen();
  }
} catch (error) {
  fail(error.message);
}
