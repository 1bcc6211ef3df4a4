import { ApiError } from '../../api/errors';
import { runUnlessReplaced } from '../../lib/latest';
import type { ServerState } from '../../state/server.svelte';
import { type Version, versions } from './store';

export interface Versions {
  /** Undefined until they have been fetched. */
  all?: Version[];
  failure?: ApiError;
}

/** The restorable versions, kept current for as long as the calling component lives. */
export function followVersions(server: ServerState): Versions {
  const state = $state<Versions>({});
  $effect(() => {
    server.changes('presets');
    const done = (all: Version[]): void => void Object.assign(state, { all, failure: undefined });
    const failed = (error: unknown): void => void (state.failure = ApiError.from(error));
    return runUnlessReplaced((signal) => versions(server.api, signal), { done, failed }, 0);
  });
  return state;
}
