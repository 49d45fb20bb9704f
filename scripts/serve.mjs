// Serves the files of one folder to this machine alone: node serve.mjs FOLDER PORT. Port 0 takes any that is free.
import { readFileSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';

const TYPES = { '.html': 'text/html', '.css': 'text/css', '.js': 'text/javascript', '.wasm': 'application/wasm' };
// Only a page that is isolated in this way gets a clock fine enough for the benchmark's small crowds.
const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

const [folder, port] = process.argv.slice(2);
const server = createServer((request, response) => {
  const name = request.url.split('?')[0].slice(1) || 'index.html';
  const type = TYPES[extname(name)];
  if (!type || !readdirSync(folder).includes(name)) return response.writeHead(404).end();
  response.writeHead(200, { 'Content-Type': type, 'Cache-Control': 'no-cache', ...ISOLATION });
  response.end(readFileSync(join(folder, name)));
});
server.listen(Number(port), '127.0.0.1', () => console.log(`http://localhost:${server.address().port}/`));
