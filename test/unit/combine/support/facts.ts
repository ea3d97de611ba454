// What a written file costs, counted with a library that shares nothing with the planner.
export function factsOf(doc) {
  const accessors = new Set<{ getByteLength(): number }>();
  let [draws, triangles] = [0, 0];
  doc
    .getRoot()
    .getDefaultScene()
    .traverse((node) => {
      const instances = node.getExtension('EXT_mesh_gpu_instancing')?.listAttributes() ?? [];
      for (const primitive of node.getMesh()?.listPrimitives() ?? []) {
        const own = [primitive, ...primitive.listTargets()].flatMap((set) => set.listAttributes());
        for (const accessor of [...own, ...instances, primitive.getIndices() ?? []].flat()) accessors.add(accessor);
        const corners = (primitive.getIndices() ?? primitive.getAttribute('POSITION')).getCount();
        const mode = primitive.getMode();
        triangles += (mode === 4 ? corners / 3 : mode > 4 ? corners - 2 : 0) * (instances[0]?.getCount() ?? 1);
        draws++;
      }
    });
  const total = (values: number[]) => values.reduce((sum, value) => sum + value, 0);
  const textureBytes = total(
    doc
      .getRoot()
      .listTextures()
      .map((texture) => {
        const [width, height] = texture.getSize();
        return (width * height * (texture.getMimeType() === 'image/ktx2' ? 4 : 16)) / 3;
      }),
  );
  const geometryBytes = total([...accessors].map((accessor) => accessor.getByteLength()));
  return { draws, triangles, geometryBytes, textureBytes: Math.round(textureBytes) };
}

export const statedFacts = ({ drawsAfter, trianglesAfter, after }) => ({
  draws: drawsAfter,
  triangles: trianglesAfter,
  ...after,
});
