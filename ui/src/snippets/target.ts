import type { ServerState } from '../state/server.svelte';
import type { Target } from '.';

/** How another program reaches the server that this page talks to. */
export function targetOf({ api, settings }: ServerState): Target {
  return settings
    ? {
        address: api.address,
        key: settings.api_key ?? undefined,
        home: settings.home,
        command: settings.command ?? undefined,
      }
    : { address: api.address, key: api.key };
}
