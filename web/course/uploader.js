// Uploads a version of one's player.
import { action } from '../actions.js';
import { Alarm } from '../alarm.js';
import { api } from '../api.js';
import { element, note } from '../dom.js';
import { fileButton, readBase64 } from '../parts/files.js';

const MAX_MEGABYTES = 2;

/**
 * @param {() => AssignmentView | undefined} assignment the one to hand it in for
 * @param {() => unknown} onUpload
 */
export async function uploader(assignment, onUpload) {
  /** @type {SandboxStatus} */
  const { javascript, python } = await api('sandbox');
  const alarm = new Alarm();
  const status = element('p', { class: 'good', role: 'status' });
  const upload = action(alarm.watch(async (/** @type {File[]} */ ...chosen) => {
    status.textContent = '';
    if (chosen.reduce((sum, { size }) => sum + size, 0) > MAX_MEGABYTES << 20) throw new Error(`A player may have ${MAX_MEGABYTES} MB in all.`);
    const target = assignment();
    const files = await Promise.all(chosen.map(async (file) => ({ path: file.name, content: await readBase64(file) })));
    /** @type {Submission} */
    const { main_file: name, number } = await api('submissions', { files, assignment: target?.id });
    status.textContent = `${name} is your version ${number}, and is handed in for ${target?.name ?? 'no assignment'}.`;
    await onUpload();
  }));
  const refusals = Object.entries({ JavaScript: javascript, Python: python }).filter(([, reason]) => reason);
  return element('div', {}, fileButton('Upload a player…', upload, { multiple: '' }), status, alarm.element,
    note('Choose a Gamemaster page or script, or a Python file, together with any files that it needs. Only you and the teachers can see them.'),
    ...refusals.map(([language, reason]) =>
      element('details', { class: 'refusal' }, element('summary', {}, `This server takes no ${language} players`), note(reason ?? ''))));
}
