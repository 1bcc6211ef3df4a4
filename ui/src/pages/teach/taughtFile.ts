import type { ServerState } from '../../state/server.svelte';
import { attempt, toast } from '../../state/toasts.svelte';
import { exportTaught } from './api';

export function saveTaught(server: ServerState, model: string): Promise<boolean> {
  return attempt('Could not export', async () => {
    if (!(await exportTaught(server.api, model))) return;
    const texts = server.readsExamples(model) ? 'with your labelled' : 'without any of your';
    toast(`Exported, ${texts} texts`);
  });
}
