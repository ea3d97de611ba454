import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** A folder may import only the folders before it. The same holds for the inner folders of each. */
const LAYERS = {
  util: [],
  gltf: [],
  image: [],
  scene: [],
  report: [],
  atlas: ['uv', 'layout', 'paint'],
  combine: ['join', 'constraints', 'plan', 'write'],
  files: [],
  cli: [],
  extension: [],
};
const NAMES = Object.keys(LAYERS);
const after = (list, name) => list.slice(list.indexOf(name) + 1);

const forbid = (folder, patterns) => ({
  files: [`src/${folder}/**`],
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

const layerRules = NAMES.flatMap((layer) => {
  const knowsPaths = NAMES.indexOf(layer) >= NAMES.indexOf('files');
  const forbidden = [
    ...after(NAMES, layer).map((name) => `**/${name}/*`),
    ...(layer === 'extension' ? ['**/cli/*'] : ['vscode']),
    ...(knowsPaths ? [] : ['node:fs', 'node:fs/*', 'node:path']),
    // An atlas is made of tiles and images, so that it can serve many models.
    ...(layer === 'atlas' ? ['**/gltf/model', '**/scene/survey', '**/scene/draws'] : []),
  ];
  const inner = LAYERS[layer].map((folder) =>
    forbid(`${layer}/${folder}`, [...forbidden, ...after(LAYERS[layer], folder).map((name) => `../${name}/*`)]),
  );
  return [forbid(layer, forbidden), ...inner];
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
