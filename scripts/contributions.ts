// Derives the settings in package.json and the recipe's JSON schema from the tables that define them.
import { DEFAULT_REPORT_SETTINGS, RULES, SEVERITIES, TARGETS } from '../src/report/catalog';
import { BUDGET_PATTERN, OPTIONS, type OptionSpec } from '../src/combine/options';
import { RECIPE_VERSION } from '../src/files/recipe-format';

function typeOf(spec: OptionSpec): object {
  switch (spec.type) {
    case 'boolean':
      return { type: 'boolean' };
    case 'choice':
      return { type: 'string', enum: spec.choices };
    case 'integer':
      return {
        type: spec.default === null ? ['integer', 'null'] : 'integer',
        minimum: spec.minimum,
        maximum: spec.maximum,
      };
    case 'budget':
      return { type: 'string', pattern: BUDGET_PATTERN };
    case 'text':
      return { type: ['string', 'number'] };
    case 'list':
      return { type: 'array', items: { type: 'string', minLength: 1 } };
  }
}

const optionSchemas = Object.entries(OPTIONS).map(
  ([key, spec]) => [key, { ...typeOf(spec), default: spec.default, description: spec.description }] as const,
);

function section(title: string, settings: (readonly [string, object])[]): object {
  return {
    title,
    properties: Object.fromEntries(
      settings.map(([key, schema]) => [`onedraw.${key}`, { ...schema, scope: 'resource' }]),
    ),
  };
}

export const configuration = [
  section(
    'Combine',
    optionSchemas.map(([key, schema]) => [
      key,
      key === 'target' ? { ...schema, enumItemLabels: Object.values(TARGETS) } : schema,
    ]),
  ),
  section('Diagnostics', [
    [
      'secondUvIsLightmap',
      {
        type: 'boolean',
        default: DEFAULT_REPORT_SETTINGS.secondUvIsLightmap,
        description: "Count a second UV set that no texture names as a lightmap's, and so as used.",
      },
    ],
    ...Object.entries(RULES).map(
      ([id, { title, severity }]) =>
        [`rules.${id}`, { type: 'string', enum: SEVERITIES, default: severity, description: `${title}.` }] as const,
    ),
  ]),
];

const text = (description: string): object => ({ type: 'string', minLength: 1, description });

const numbers = (minItems: number, maxItems = minItems): object => ({
  type: 'array',
  items: { type: 'number' },
  minItems,
  maxItems,
});

const fileRules = {
  remove: { ...typeOf(OPTIONS.remove), description: "Names of this file's nodes to leave out. !NAME stays." },
  keep: { ...typeOf(OPTIONS.keep), description: "Names of this file's nodes to leave apart." },
  scene: { ...typeOf(OPTIONS.scene), description: 'The scene to take from this file, by name or index.' },
};

const input = {
  type: 'object',
  required: ['file'],
  additionalProperties: false,
  properties: {
    file: text('A model, a folder or a glob, by its path from this file.'),
    ...fileRules,
    bones: {
      type: 'object',
      additionalProperties: { type: ['string', 'null'] },
      description: "The skeleton's bone for each of these bones of the file. Null grafts one.",
    },
  },
};

export const recipeSchema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'OneDraw recipe',
  type: 'object',
  required: ['inputs'],
  additionalProperties: false,
  properties: {
    $schema: { type: 'string' },
    version: { const: RECIPE_VERSION, description: 'The version of the recipe format.' },
    inputs: {
      type: 'array',
      minItems: 1,
      items: { anyOf: [input.properties.file, input] },
      description: 'The models that become one.',
    },
    attachments: {
      type: 'array',
      description: 'Props that hang on bones.',
      items: {
        type: 'object',
        required: ['file', 'bone'],
        additionalProperties: false,
        properties: {
          file: text('The prop, by its path from this file.'),
          bone: text('The name of the bone.'),
          offset: { ...numbers(3), description: "Its place on the bone, in the bone's own axes and units." },
          rotation: {
            ...numbers(3, 4),
            description: "Degrees about the bone's X, then its Y, then its Z; or a quaternion.",
          },
          scale: { anyOf: [{ type: 'number' }, numbers(3)], description: 'Its scale.' },
          ...fileRules,
        },
      },
    },
    options: {
      type: 'object',
      additionalProperties: false,
      properties: Object.fromEntries(optionSchemas),
      description: 'Options that differ from the defaults. Settings do not apply to a recipe.',
    },
    exclude: {
      type: 'array',
      items: text('A glob, from this file.'),
      description: "Files that the inputs' globs pass over.",
    },
    each: { type: 'boolean', description: 'One result for each input, where otherwise they become one.' },
    outDir: text("With each: the folder that gets the results, under their sources' names and in their tree."),
    format: { enum: ['glb', 'gltf'], description: 'With each: the form of the results.' },
    sharedAtlas: { type: 'boolean', description: 'With each: put all the results on one atlas and one material.' },
    limits: {
      type: 'object',
      additionalProperties: false,
      description: 'The most that each result may have. A build exits with 1 past any.',
      properties: {
        draws: { type: 'integer', minimum: 0 },
        triangles: { type: 'integer', minimum: 0 },
        textureMemory: text('A size such as 16MiB.'),
      },
    },
    output: text('Where the result goes. By default NAME.combined.glb beside this file.'),
  },
};
