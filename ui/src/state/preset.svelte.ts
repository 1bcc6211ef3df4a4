import type { Preset } from '../api/types';
import { Fetched } from './fetched.svelte';
import type { ServerState } from './server.svelte';

/** The whole preset of that name, once it has come, kept current. Call it as a component starts. */
export function followPreset(
  server: ServerState,
  name: () => string | undefined,
): { readonly value: Preset | undefined } {
  const wanted = $derived(name());
  const fetched = new Fetched(
    async () => (wanted === undefined ? undefined : server.api.preset(wanted)),
    () => `${server.changes('presets')} ${wanted}`,
  );
  return {
    get value() {
      return fetched.value?.name === wanted ? fetched.value : undefined;
    },
  };
}
