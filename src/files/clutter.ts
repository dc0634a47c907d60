const CLUTTER = new Set([".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"]);

/** Whether a system puts a file of this name into a folder unasked, so that a person would still call it empty. */
export const isSystemClutter = (name: string): boolean => CLUTTER.has(name) || name.startsWith(".nfs");
