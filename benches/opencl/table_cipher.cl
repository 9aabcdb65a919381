// Ten rounds of byte look-ups in a table in workgroup memory, as AES makes them.
#define ROUND(a, b, c, d) \
  (table[a >> 24] ^ rotate(table[b >> 16 & 255], 24u) ^ rotate(table[c >> 8 & 255], 16u) ^ rotate(table[d & 255], 8u))
kernel void table_cipher(global const uint *entries, global const uint4 *keys, global uint4 *blocks) {
  local uint table[256];
  table[get_local_id(0)] = entries[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  uint4 s = blocks[get_global_id(0)];
  for (int i = 0; i < 10; i++) {
    s = keys[i] ^ (uint4)(ROUND(s.x, s.y, s.z, s.w), ROUND(s.y, s.z, s.w, s.x), ROUND(s.z, s.w, s.x, s.y),
                          ROUND(s.w, s.x, s.y, s.z));
  }
  blocks[get_global_id(0)] = s;
}
