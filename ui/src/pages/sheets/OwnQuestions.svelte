<!-- Questions written beside the sheet. They are kept as a draft, and offered for the next sheet too. -->
<script lang="ts" module>
  export const OWN_DRAFT = 'sheet-questions';
</script>

<script lang="ts">
  import type { Model } from '../../api/types';
  import type { FormQuestion } from '../../questions/model';
  import QuestionList from '../../questions/QuestionList.svelte';
  import { useServer } from '../../state/server.svelte';

  let { questions = $bindable(), readers }: { questions: FormQuestion[]; readers: Model[] } =
    $props();
  const server = useServer();
  let kept: string | undefined;

  // Only edits are saved, so that a model's own questions do not replace what the user wrote.
  $effect(() => {
    const json = JSON.stringify(questions);
    if (kept !== undefined && json !== kept) server.drafts.set(OWN_DRAFT, questions);
    kept = json;
  });
</script>

<QuestionList bind:questions {readers} />
