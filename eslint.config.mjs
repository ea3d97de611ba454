import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** A layer may import only the layers before it. */
const LAYERS = ['gltf', 'batching', 'combine', 'files', 'cli', 'extension'];
const PURE_LAYERS = ['gltf', 'batching', 'combine'];

const layerRules = LAYERS.map((layer, position) => {
  const later = LAYERS.slice(position + 1).map((name) => `**/${name}/*`);
  const forbidden = [
    ...later,
    ...(layer === 'extension' ? ['**/cli/*'] : ['vscode']),
    ...(PURE_LAYERS.includes(layer) ? ['node:fs', 'node:fs/*', 'node:path'] : []),
  ];
  return { files: [`src/${layer}/**`], rules: { 'no-restricted-imports': ['error', { patterns: forbidden }] } };
});

export default defineConfig(
  { ignores: ['dist/', '.cache/'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    rules: {
      'no-undef': 'off',
      eqeqeq: 'error',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    files: ['src/**', 'webview/**'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  layerRules,
  {
    files: ['webview/**'],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        { patterns: [{ group: ['**/src/**', 'vscode'], allowTypeImports: true }] },
      ],
    },
  },
);
