// Appends the values that pass a test to a queue. A workgroup gathers its own, and reserves room with one atomic.
kernel void filter_queue(global const int *values, global int *queue, global int *length, int limit) {
  local int kept[256];
  local int count;
  local int start;
  int t = get_local_id(0);
  if (t == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  int value = values[get_global_id(0)];
  if (value < limit) kept[atomic_add(&count, 1)] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t == 0) start = atomic_add(length, count);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t < count) queue[start + t] = kept[t];
}
