<!-- How right a multi is about each of its options. -->
<script lang="ts">
  import type { SheetQuestion } from '../../api/sheets';
  import Section from '../../components/Section.svelte';
  import { formatCount } from '../../lib/format';
  import { optionLabel } from '../sheets/words';
  import type { CheckReport } from './api';

  let { question, report }: { question: SheetQuestion; report: CheckReport } = $props();
</script>

<Section
  title="Option by option"
  text="Above, a row counts as right only when every one of its options is."
>
  <div>
    <table class="figures">
      <thead>
        <tr class="muted">
          <th scope="col" class="side">Option</th>
          <th scope="col">Found</th>
          <th scope="col">Missed</th>
          <th scope="col">Picked wrongly</th>
        </tr>
      </thead>
      <tbody>
        {#each report.by_option ?? [] as { found, missed, extra }, option (option)}
          <tr>
            <th scope="row" class="side"><bdi>{optionLabel(question, option)}</bdi></th>
            <td>{formatCount(found)}</td>
            <td class={missed ? 'wrong' : 'muted'}>{formatCount(missed)}</td>
            <td class={extra ? 'wrong' : 'muted'}>{formatCount(extra)}</td>
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
</Section>

<style>
  table {
    width: 100%;
    table-layout: fixed;
    text-align: end;
  }
  th {
    font-weight: 500;
    overflow-wrap: anywhere;
  }
  thead th {
    font-size: var(--text-xs);
    font-weight: 400;
  }
  .side {
    width: 40%;
    text-align: start;
  }
  .wrong {
    color: var(--danger);
  }
</style>
