// Files into and out of the page.
import { button, element } from '../dom.js';

const MAX_BYTES = 4 << 20;

/**
 * Decodes UTF-8, UTF-16 or else Windows' Latin-1.
 * @param {File} file
 * @returns {Promise<string>}
 */
export async function readText(file) {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is larger than ${MAX_BYTES >> 20} MB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (bytes[0] === 0xfe || bytes[0] === 0) return new TextDecoder('utf-16be').decode(bytes);
  if (bytes[0] === 0xff || bytes[1] === 0) return new TextDecoder('utf-16le').decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

/**
 * @param {string} label
 * @param {(file: File) => unknown} onFile
 */
export function fileButton(label, onFile) {
  const input = element('input', { type: 'file', hidden: '' });
  input.addEventListener('change', () => {
    if (input.files?.[0]) onFile(input.files[0]);
    input.value = '';
  });
  return element('span', {}, button(label, () => input.click()), input);
}

/**
 * @param {string} label
 * @param {string} name
 * @param {string} text
 */
export function downloadLink(label, name, text) {
  return element('a', { href: URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' })), download: name }, label);
}
