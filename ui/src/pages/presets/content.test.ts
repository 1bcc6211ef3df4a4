import { expect, test } from 'vitest';
import { toWire } from '../../questions/model';
import { MAX_FILE_BYTES, readFile, toFile } from './content';

const QUESTIONS = '{"2":{"type":"noul","instructions":"Déjà payé ?"},"1":{"type":"noul"}}';
const WHOLE = `{\n"title": "Dettes",\n"description": "À trier",\n"questions": ${QUESTIONS}\n}`;
const read = (bytes, name = 'my debts.json') => readFile(new File([bytes], name));

test.each([WHOLE, `\uFEFF${WHOLE}`, `\n${WHOLE.replaceAll('\n', '\r\n')}\r\n\r\n`])(
  'a file reads the same however it was saved (%#)',
  async (text) => {
    const content = await read(text);
    expect(content).toMatchObject({ name: 'my debts', title: 'Dettes', description: 'À trier' });
    expect(toWire(content.questions)).toBe(QUESTIONS);
    expect(toWire((await read(toFile(content))).questions)).toBe(QUESTIONS);
  },
);

test('questions alone are a preset, even with ids such as "questions" and "title"', async () => {
  const bare = '{"questions":{"type":"noul"},"title":{"type":"noul"}}';
  const content = await read(bare, 'faq.json.txt');
  expect([content.name, content.title, toWire(content.questions)]).toEqual(['faq', '', bare]);
  const wrapped = await read('{"name":"kinds","questions":{"type":{"type":"noul"}}}');
  expect([wrapped.name, wrapped.questions[0].id]).toEqual(['kinds', 'type']);
});

test.each([
  [Buffer.from(`\uFEFF${WHOLE}`, 'utf16le'), 'Save it as UTF-8'],
  [Buffer.from(WHOLE, 'latin1'), 'Save it as UTF-8'],
  [' '.repeat(MAX_FILE_BYTES + 1), 'over 10 MB'],
  ['\n', 'empty'],
  ['{}', 'no questions'],
  ['team,urgent\n1,2', 'not valid JSON'],
  ['{"a":{"type":"choice","criteria":["one"]}}', 'at least two different options'],
])('another file is refused with the cause (%#)', async (bytes, cause) => {
  await expect(read(bytes)).rejects.toThrow(cause);
});
