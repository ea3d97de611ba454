import { useEffect, useRef, useState } from 'preact/hooks';
import { ShownModel } from './shown-model';

interface ModelSlot {
  model?: ShownModel;
  /** Why the latest version cannot be shown. */
  fault?: string;
  load: (glb: Uint8Array<ArrayBuffer>) => void;
  fail: (fault: string) => void;
}

/** Holds the model of the latest display GLB, and frees each one that is replaced. */
export function useModel(): ModelSlot {
  const [fault, setFault] = useState<string>();
  const [model, setModel] = useState<ShownModel>();
  const loads = useRef(0);
  useEffect(() => () => model?.dispose(), [model]);
  const fail = (cause: string): void => {
    loads.current++;
    setModel(undefined);
    setFault(cause);
  };
  const load = async (glb: Uint8Array<ArrayBuffer>): Promise<void> => {
    const ticket = ++loads.current;
    setFault(undefined);
    try {
      const loaded = await ShownModel.load(glb);
      if (ticket === loads.current) setModel(loaded);
      else loaded.dispose();
    } catch (error) {
      if (ticket === loads.current) fail(`The model cannot be shown in 3D: ${(error as Error).message}`);
    }
  };
  return { model, fault, load, fail };
}
