// A loopback stand-in for the model hub, which can stall and go offline.
import { createHash } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { test as base } from './fixtures';
import { checkpoint } from './gavel';

export const REPO = 'acme/sorter';
const COMMIT = '1'.repeat(40);

export class Hub {
  url = '';
  /** The `Range` and `Authorization` headers of each download of the weights. */
  readonly downloads: { range?: string; authorization?: string }[] = [];
  /** If set, it answers every request with this status. */
  refusal?: number;
  readonly #files = new Map<string, Buffer>();
  readonly #server = createServer((request, response) => void this.#answer(request, response));
  readonly #gate = new EventEmitter();
  #allowed = 1;

  constructor(folder: string) {
    const tree = readdirSync(folder).map((path) => {
      const content = readFileSync(join(folder, path));
      this.#files.set(`/${REPO}/resolve/${COMMIT}/${path}`, content);
      const oid = createHash('sha256').update(content).digest('hex');
      return { type: 'file', path, size: content.length, lfs: { oid } };
    });
    const json = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));
    this.#files.set(`/api/models/${REPO}/revision/main`, json({ id: REPO, sha: COMMIT }));
    this.#files.set(`/api/models/${REPO}/tree/${COMMIT}`, json(tree));
  }

  /** After the first time, at the same address. */
  async goOnline(): Promise<void> {
    this.#server.listen(this.url ? Number(new URL(this.url).port) : 0, '127.0.0.1');
    await once(this.#server, 'listening');
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  goOffline(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  /** Sends the weights up to this share of them, and then stalls. */
  allow(share: number): void {
    this.#allowed = share;
    this.#gate.emit('moved');
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname } = new URL(request.url ?? '', this.url);
    if (this.refusal) return void response.writeHead(this.refusal).end();
    const file = this.#files.get(pathname);
    if (!file) return void response.writeHead(404).end();
    if (!pathname.endsWith('.safetensors') || request.method === 'HEAD') {
      return void response.writeHead(200, { 'Content-Length': file.length }).end(file);
    }
    const { range, authorization } = request.headers;
    this.downloads.push({ range, authorization });
    let sent = Number(/\d+/.exec(range ?? '0'));
    if (range)
      response.setHeader('Content-Range', `bytes ${sent}-${file.length - 1}/${file.length}`);
    response.writeHead(range ? 206 : 200, { 'Content-Length': file.length - sent });
    while (!response.destroyed) {
      const end = Math.max(sent, Math.floor(file.length * this.#allowed));
      response.write(file.subarray(sent, end));
      sent = end;
      if (sent === file.length) return void response.end();
      await once(this.#gate, 'moved');
    }
  }
}

export const test = base.extend<{ hub: Hub }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads the fixtures from this pattern.
  hub: async ({}, use) => {
    const hub = new Hub(checkpoint('nli-deberta'));
    await hub.goOnline();
    await use(hub);
    hub.goOffline();
  },
});
