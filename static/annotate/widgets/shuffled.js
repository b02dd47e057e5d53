/** An order that the lease fixes, so that a reload or a correction shows the same one. */
export function shuffled(options, lease) {
  function rank(option) {
    let hash = 0;
    for (const character of `${lease} ${option.label ?? option} ${lease}`) {
      hash = Math.imul(hash ^ character.codePointAt(0), 0x5bd1e995);
      hash ^= hash >>> 15;
    }
    return hash;
  }
  return [...options].sort((a, b) => rank(a) - rank(b));
}
