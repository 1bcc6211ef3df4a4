const KEY = 'gavel-question';
let question = $state(sessionStorage.getItem(KEY) ?? undefined);

/** The id of the question last picked, so that Check and Review stay on it, also after a reload. */
export const chosen = {
  get question(): string | undefined {
    return question;
  },
  set question(id: string | undefined) {
    question = id;
    sessionStorage.setItem(KEY, id ?? '');
  },
};
