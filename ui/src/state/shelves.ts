// Where drafts are kept. They travel as JSON text.
import { type Api, unwrap } from '../api/client';
import { ApiError } from '../api/errors';

export interface Shelf {
  read(): Promise<Map<string, string>>;
  /** False, and nothing is written, if it `replaces` a draft that has gone. */
  write(name: string, json: string | undefined, replaces: boolean): Promise<boolean>;
}

/** The owner's. `window` comes back in the server's event. */
export function serverShelf(api: Api, window: string): Shelf {
  return {
    async read() {
      const { drafts } = await unwrap(api.http.GET('/api/drafts'));
      return new Map(Object.entries(drafts).map(([name, it]) => [name, JSON.stringify(it)]));
    },
    async write(name, json, replaces) {
      const body = { name, window, only_if_kept: replaces };
      const text = `${JSON.stringify(body).slice(0, -1)},"draft":${json ?? 'null'}}`;
      const reply = await api.http.POST('/api/drafts', { body, bodySerializer: () => text });
      if (reply.response.status === 404) return false;
      await unwrap(Promise.resolve(reply));
      return true;
    },
  };
}

/** Anyone else's, since the server shows its drafts only to the owner. */
export function browserShelf({ address }: Api): Shelf & { clear(): void } {
  // Behind a proxy, several servers may share an origin.
  const prefix = `gavel.draft ${address} `;
  const keys = (): string[] => Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  return {
    async read() {
      return new Map(
        keys().map((key) => [key.slice(prefix.length), localStorage.getItem(key) ?? 'null']),
      );
    },
    async write(name, json, replaces) {
      if (replaces && localStorage.getItem(prefix + name) === null) return false;
      try {
        if (json === undefined) localStorage.removeItem(prefix + name);
        else localStorage.setItem(prefix + name, json);
      } catch {
        throw new ApiError('STORAGE_ERROR', 'This browser has no room for it.');
      }
      return true;
    },
    clear: () => keys().forEach((key) => localStorage.removeItem(key)),
  };
}
