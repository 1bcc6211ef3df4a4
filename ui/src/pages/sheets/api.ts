import { type Api, unwrap } from '../../api/client';
import { at, type RunOptions } from '../../api/sheets';
import { members, objectOf } from '../../questions/json';

/** The questions stay text, since parsing would reorder options such as "2" and "1". */
export async function runWithQuestions(
  api: Api,
  id: string,
  body: RunOptions,
  questions: string,
): Promise<void> {
  const json = objectOf(new Map(members(JSON.stringify(body))).set('questions', questions));
  await unwrap(
    api.http.POST('/api/sheets/{id}/run', { ...at(id), body, bodySerializer: () => json }),
  );
}
