// What the page shows for the program. src/bin/sinew/page.rs declares and describes the functions that it calls.

export const element = (id) => document.getElementById(id);

let adapter = '';
let title = '';
let progress = null;

function showStatus() {
  const hasFailed = !element('failure').hidden;
  const status = progress ? `${progress.what}: ${progress.done} of ${progress.total}` : `${title}, on ${adapter}`;
  element('status').textContent = hasFailed ? '' : status;
  element('progress').hidden = hasFailed || !progress;
}

function allowCommands(areAllowed) {
  document.querySelectorAll('.command').forEach((button) => (button.disabled = !areAllowed));
}

export function nameAdapter({ vendor, architecture, device, description }) {
  adapter = description || [vendor, architecture, device].filter(Boolean).join(' ') || 'an unnamed adapter';
}

export function adapterName() {
  return adapter;
}

export function becomeBusy(what) {
  allowCommands(false);
  element('output').textContent = '';
  element('json-box').hidden = element('copy-json').hidden = true;
  element('status').textContent = what;
  element('progress').hidden = false;
  element('progress').removeAttribute('value');
}

export function becomeReady(json) {
  allowCommands(element('failure').hidden);
  element('json').textContent = json ?? '';
  element('json-box').hidden = element('copy-json').hidden = !json;
  progress = null;
  showStatus();
}

export function print(line) {
  element('output').append(`${line}\n`);
}

export function note(line) {
  console.info(line);
  // The viewer shows its own errors.
  if (!line.startsWith('warning')) return;
  element('note').append(`${line}\n`);
  element('note').hidden = false;
}

export function dismissNotes() {
  element('note').textContent = '';
  element('note').hidden = true;
}

// Later messages follow from the first, so that is the one to keep.
export function stop(message) {
  if (!element('failure').hidden) return;
  element('failure').textContent = message;
  element('failure').hidden = false;
  allowCommands(false);
  showStatus();
}

export function fail(cause) {
  console.error(cause);
  stop(`The demo has stopped: ${cause}`);
}

export function showTitle(text) {
  document.title = text;
  title = text.replace('Sinew: ', '');
  showStatus();
}

export function showProgress(what, done, total) {
  progress = { what, done, total };
  Object.assign(element('progress'), { max: total, value: done });
  showStatus();
}
