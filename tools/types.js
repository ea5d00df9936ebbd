// Writes web/objects.d.ts from the server's OpenAPI document. With --check it only says whether that is up to date.
// ANYGAME names the binary.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import openapiTS, { astToString } from 'openapi-typescript';
import ts from 'typescript';

/** @import { OpenAPI3 } from 'openapi-typescript' */

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const BINARY = process.env.ANYGAME ?? join(ROOT, 'target/debug/anygame');
const TARGET = 'web/objects.d.ts';
const HEADER = "// The API's objects. `npm run types` writes this file from /api/openapi.json, which describes them.\n";

/** @returns {Promise<OpenAPI3>} */
async function fetchDocument() {
  const data = mkdtempSync(join(tmpdir(), 'anygame-'));
  const server = spawn(BINARY, ['serve', '--json', '--port', '0', '--data', data], { stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = new Promise((resolve) => server.on('close', resolve));
  try {
    await once(server, 'spawn');
    for await (const line of createInterface(server.stdout)) {
      const response = await fetch(new URL('api/openapi.json', JSON.parse(line).url));
      if (!response.ok) throw new Error(`the server answered ${response.status} for its OpenAPI document`);
      return /** @type {OpenAPI3} */ (await response.json());
    }
    throw new Error(`${BINARY} ended without serving`);
  } finally {
    server.kill();
    await closed;
    rmSync(data, { recursive: true });
  }
}

/**
 * Each schema becomes a global type of its own name, so that JSDoc needs no imports.
 * @param {OpenAPI3} document
 * @returns {Promise<string>}
 */
async function declarationsOf(document) {
  const nodes = await openapiTS({ ...document, paths: {} });
  const components = nodes.filter(ts.isInterfaceDeclaration).find(({ name }) => name.text === 'components');
  const schemas = components?.members.filter(ts.isPropertySignature).find(({ name }) => ts.isIdentifier(name) && name.text === 'schemas')?.type;
  if (!schemas || !ts.isTypeLiteralNode(schemas)) throw new Error('the OpenAPI document has no schemas');
  const aliases = schemas.members.filter(ts.isPropertySignature).map(({ name, type }) => {
    if (!ts.isIdentifier(name) || !type) throw new Error('a schema’s name is not an identifier');
    return ts.factory.createTypeAliasDeclaration(undefined, name, undefined, type);
  });
  return HEADER + astToString(aliases, { formatOptions: { removeComments: true } })
    .replace(/components\["schemas"\]\["(\w+)"\]/g, '$1')
    .replace(/\{\s+\[key: string\]: ([^;{]+);\s+\}/g, 'Record<string, $1>');
}

const { values: { check } } = parseArgs({ options: { check: { type: 'boolean' } } });
const declarations = await declarationsOf(await fetchDocument());
if (!check) {
  writeFileSync(join(ROOT, TARGET), declarations);
} else if (readFileSync(join(ROOT, TARGET), 'utf8') !== declarations) {
  console.error(`${TARGET} is out of date. Run \`npm run types\`.`);
  process.exitCode = 1;
}
