import js from '@eslint/js';
import globals from 'globals';

const readonly = (names) => Object.fromEntries(names.split(' ').map((name) => [name, 'readonly']));
const stylesheetGlobals = readonly(
  'anygame library seq grind compfindp compfindx compfinds findcontrol findterminalp findlegals perform',
);

export default [
  { ignores: ['target/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-var': 'error', 'no-redeclare': ['error', { builtinGlobals: false }] } },
  { files: ['web/**'], languageOptions: { globals: { ...globals.browser, ...readonly('anygameTerms anygameClicks') } } },
  { files: ['web/frame/**'], languageOptions: { sourceType: 'script', globals: readonly('anygameTerms anygameDerived anygameGuard') } },
  { files: ['games/**', 'tests/games/**'], languageOptions: { sourceType: 'script', globals: { ...globals.browser, ...stylesheetGlobals } } },
  { files: ['bench/**', 'crates/**', 'tools/**'], languageOptions: { globals: globals.node } },
  { files: ['tests/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
