import { useEffect, useRef, useState } from 'preact/hooks';
import type { DisplayImage, ToViewer } from '../../src/extension/protocol';
import { ShownModel, type ShownImage } from './shown-model';

interface ModelSlot {
  model?: ShownModel;
  /** Why the latest version cannot be shown. */
  fault?: string;
  /** With `previews`, a scene is shown at once, until its images come. */
  receive: (message: ToViewer, payload: Uint8Array<ArrayBuffer>, previews?: boolean) => void;
}

function splitImages(images: DisplayImage[], bytes: Uint8Array<ArrayBuffer>): ShownImage[] {
  let end = 0;
  return images.map(({ mimeType, byteLength, tiles }) => {
    const file = bytes.subarray(end, (end += byteLength));
    return { url: URL.createObjectURL(new Blob([file], { type: mimeType })), tiles };
  });
}

/** Holds the latest model that was sent, and frees each one that is replaced. */
export function useModel(): ModelSlot {
  const [fault, setFault] = useState<string>();
  const [model, setModel] = useState<ShownModel>();
  const glb = useRef<Uint8Array<ArrayBuffer> | undefined>(undefined);
  const versions = useRef(0);
  useEffect(() => () => model?.dispose(), [model]);

  const fail = (cause: string): void => {
    versions.current++;
    setModel(undefined);
    setFault(cause);
  };
  const load = async (images?: ShownImage[]): Promise<void> => {
    const version = versions.current;
    try {
      const loaded = await ShownModel.load(glb.current!, images);
      if (version !== versions.current) return loaded.dispose();
      // A preview never takes the place of a whole model, not even of an earlier version.
      setModel((shown) => (loaded.isPreview && shown ? shown : loaded));
    } catch (error) {
      if (version === versions.current) fail(`The model cannot be shown in 3D: ${(error as Error).message}`);
    }
  };
  const receive: ModelSlot['receive'] = (message, payload, previews) => {
    if (message.type === 'failed') return fail(message.message);
    if (message.type === 'images') {
      void load(splitImages(message.images, payload));
      glb.current = undefined;
      return;
    }
    versions.current++;
    glb.current = payload;
    setFault(undefined);
    if (previews) void load();
  };
  return { model, fault, receive };
}
