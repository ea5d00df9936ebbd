// Files into and out of the page.
import { button, element } from '../dom.js';

const MAX_BYTES = 4 << 20;
const MAX_BINARY_BYTES = 32 << 20;
/** No text has the control characters from NUL to backspace, and a PDF may lack them. */
const NOT_TEXT = /[\0-\b]|^%PDF-/;

/**
 * Decodes UTF-8, UTF-16 or else Windows' Latin-1.
 * @param {Uint8Array} bytes
 */
function decode(bytes) {
  const [first, second] = bytes;
  const isBigEndian = first === 0 || (first === 0xfe && second === 0xff);
  const isLittleEndian = second === 0 || (first === 0xff && second === 0xfe);
  try {
    return new TextDecoder(isBigEndian ? 'utf-16be' : isLittleEndian ? 'utf-16le' : 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
export async function readText(file) {
  if (file.type.startsWith('image/')) throw new Error(`${file.name} is an image, not a text file.`);
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is larger than ${MAX_BYTES >> 20} MB.`);
  const text = decode(new Uint8Array(await file.arrayBuffer()));
  if (!NOT_TEXT.test(text)) return text;
  throw new Error(`${file.name} is not a text file.`);
}

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
export function readBase64(file) {
  if (file.size > MAX_BINARY_BYTES) throw new Error(`${file.name} is larger than ${MAX_BINARY_BYTES >> 20} MB.`);
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), {
      onload: () => resolve(String(reader.result).split(',')[1] ?? ''),
      onerror: () => reject(new Error(`${file.name} cannot be read.`)),
    });
    reader.readAsDataURL(file);
  });
}

/**
 * @param {string} label
 * @param {(...files: File[]) => unknown} onFiles
 * @param {Record<string, string>} [attributes] the input's
 */
export function fileButton(label, onFiles, attributes = {}) {
  const input = element('input', { type: 'file', hidden: '', ...attributes });
  input.addEventListener('change', () => {
    if (input.files?.length) onFiles(...input.files);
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
