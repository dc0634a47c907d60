/** The length of the difference, as a share of the wanted vector's. It is 0 for equal vectors, even of zeros. */
export function relativeError(found: ArrayLike<number>, wanted: ArrayLike<number>): number {
  let [differences, squares] = [0, 0];
  for (let i = 0; i < wanted.length; i++) {
    differences += (found[i] - wanted[i]) ** 2;
    squares += wanted[i] ** 2;
  }
  return differences === 0 ? 0 : Math.sqrt(differences / squares);
}
