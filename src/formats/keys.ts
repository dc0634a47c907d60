/** Gives each name once: the second "a" is "a#2". */
export function uniqueKeys(): (name: string) => string {
  const uses = new Map<string, number>();
  return (name) => {
    let key = name;
    while (uses.has(key)) {
      const use = (uses.get(name) as number) + 1;
      uses.set(name, use);
      key = `${name}#${use}`;
    }
    uses.set(key, 1);
    return key;
  };
}
