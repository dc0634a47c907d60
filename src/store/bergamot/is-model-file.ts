/** Whether a name or a path is that of the weights of one of Firefox's models. PyTorch's .bin has another name. */
export const isModelFile = (name: string): boolean => /(^|[\\/])model[^\\/]*\.bin(\.gz|\.zst)?$/i.test(name);
