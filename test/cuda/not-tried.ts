/** Thrown by a check that cannot run here. It has neither passed nor failed. */
export class NotTried extends Error {}
