//! Each move between lanes gives what its chip's manual says.

use crate::{run, workgroup};
use warpcheck::{Array, Engine, Launch, Target, Type};

/// A row of the tables below: MLIR that defines `%y`, and the `%y` that lane `l` must get. The MLIR may use the lane's
/// number `%x`, whether that is `%odd`, `%old`, which is -1, and `%cN` for each N of [`CONSTANTS`].
type Move = (&'static str, fn(i32) -> i32);

const CONSTANTS: [i32; 12] = [0, 1, 3, 4, 5, 16, 31, 32, 0x041F, 0x801B, 0x1807, 0x01234567];

const PORTABLE: &[Move] = &[
    ("%y, %valid = gpu.rotate %x, 3, 32 : i32", |l| (l + 3) % 32),
    ("%y, %valid = gpu.rotate %x, %c5, %c32 : i32", |l| (l + 5) % 32),
    ("%z, %valid = gpu.shuffle up %x, %c3, %c16 : i32\n%y = arith.select %valid, %z, %old : i32", |l| {
        if (3..16).contains(&l) { l - 3 } else { -1 }
    }),
    ("%y = gpu.subgroup_broadcast %x, specific_lane %c5 : i32", |_| 5),
    (
        "%y = scf.if %odd -> i32 {\n%z = gpu.subgroup_broadcast %x, first_active_lane : i32\nscf.yield %z : i32\n} \
         else { scf.yield %old : i32 }",
        |l| if l % 2 == 1 { 1 } else { -1 },
    ),
    ("%y = gpu.ballot %odd : i32", |_| 0xAAAA_AAAA_u32 as i32),
];

const CDNA: &[Move] = &[
    ("%y = amdgpu.dpp %old %x quad_perm([3 : i32, 0 : i32, 0 : i32, 1 : i32]) : i32", |l| {
        l / 4 * 4 + [3, 0, 0, 1][l as usize % 4]
    }),
    ("%y = amdgpu.dpp %old %x row_shl(3 : i32) : i32", |l| if l % 16 < 13 { l + 3 } else { -1 }),
    ("%y = amdgpu.dpp %old %x row_shr(3 : i32) {bound_ctrl = true} : i32", |l| if l % 16 >= 3 { l - 3 } else { 0 }),
    ("%y = amdgpu.dpp %old %x row_ror(5 : i32) : i32", |l| l / 16 * 16 + (l + 11) % 16),
    ("%y = amdgpu.dpp %old %x wave_shl(unit) : i32", |l| if l < 63 { l + 1 } else { -1 }),
    ("%y = amdgpu.dpp %old %x wave_shr bound_ctrl(true) : i32", |l| (l - 1).max(0)),
    ("%y = amdgpu.dpp %old %x wave_rol : i32", |l| (l + 1) % 64),
    ("%y = amdgpu.dpp %old %x wave_ror : i32", |l| (l + 63) % 64),
    (
        "%y = amdgpu.dpp %old %x row_mirror bank_mask(6) : i32",
        |l| if (4..12).contains(&(l % 16)) { l ^ 15 } else { -1 },
    ),
    ("%y = amdgpu.dpp %old %x row_bcast_15 row_mask(10) : i32", |l| [-1, 15, -1, 47][l as usize / 16]),
    ("%y = rocdl.update.dpp %old, %x with 323, 12, 15, false : i32", |l| if l >= 32 { 31 } else { -1 }),
    ("%y = amdgpu.swizzle_bitmode %x 24 2 1 : i32", |l| l / 8 * 8 + 3),
    ("%y = rocdl.ds_swizzle %x, %c1055 : (i32, i32) -> i32", |l| l ^ 1),
    ("%y = rocdl.ds_swizzle %x, %c32795 : (i32, i32) -> i32", |l| l ^ 3),
    ("%at = arith.muli %x, %c16 : i32\n%y = rocdl.ds_bpermute %at, %x : (i32, i32) -> i32", |l| l * 4 % 64),
    ("%y = llvm.call_intrinsic \"llvm.amdgcn.readlane.i32\"(%x, %c31) : (i32, i32) -> i32", |_| 31),
    ("%z = rocdl.mbcnt.lo %c5, %c0 : (i32, i32) -> i32\n%y = rocdl.mbcnt.hi %old, %z : (i32, i32) -> i32", |l| {
        i32::from(l > 0) + i32::from(l > 2) + (l - 32).max(0)
    }),
    ("%y = amdgpu.permlane_swap %x 32 : i32", |l| l ^ 32),
    (
        "%z = rocdl.permlane16.swap %old, %x, false, false : (i32, i32) -> <(i32, i32)>
         %y = llvm.extractvalue %z[0] : !llvm.struct<(i32, i32)>",
        |l| if l & 16 == 0 { -1 } else { l - 16 },
    ),
];

const RDNA: &[Move] = &[
    ("%y = rocdl.permlanex16 %old, %x, %c19088743, %c0, true, false : i32, i32", |l| {
        (l & 16 ^ 16) + (7 - l % 16).max(0)
    }),
    ("%y = amdgpu.permlane_var %x, %c5 cross(false) : i32", |l| l / 16 * 16 + 5),
    ("%y = rocdl.update.dpp %old, %x with 355, 15, 15, false : i32", |l| l ^ 3),
];

const NVIDIA: &[Move] = &[
    ("%y = nvvm.shfl.sync bfly %old, %x, %c5, %c31 : i32 -> i32", |l| l ^ 5),
    ("%y = nvvm.shfl.sync up %old, %x, %c3, %c0 : i32 -> i32", |l| if l >= 3 { l - 3 } else { l }),
    ("%y = nvvm.shfl.sync down %old, %x, %c3, %c6151 : i32 -> i32", |l| if l % 8 < 5 { l + 3 } else { l }),
    (
        "%y = llvm.call_intrinsic \"llvm.nvvm.shfl.sync.idx.i32\"(%old, %x, %c1, %c6151) : (i32, i32, i32, i32) -> i32",
        |l| l / 8 * 8 + 1,
    ),
    ("%y = nvvm.vote.sync ballot %old, %odd -> i32", |_| 0xAAAA_AAAA_u32 as i32),
    ("%z = nvvm.vote.sync any %old, %odd -> i1\n%y = arith.extui %z : i1 to i32", |_| 1),
    ("%z = nvvm.vote.sync uni %old, %odd -> i1\n%y = arith.extui %z : i1 to i32", |_| 0),
    ("%y = nvvm.redux.sync add %x, %old : i32 -> i32", |_| 496),
    ("%z = arith.divui %x, %c4 : i32\n%y = nvvm.match.sync any %old, %z : i32 -> i32", |l| 15 << (l / 4 * 4)),
    ("%z = nvvm.elect.sync -> i1\n%y = arith.extui %z : i1 to i32", |l| (l == 0).into()),
    ("%y = nvvm.read.ptx.sreg.lanemask.le : i32", |l| (u32::MAX >> (31 - l)) as i32),
    ("%y = nvvm.read.ptx.sreg.lanemask.gt : i32", |l| !(u32::MAX >> (31 - l)) as i32),
];

pub fn every_move(engine: &Engine) {
    check_moves(engine, "sm_80", PORTABLE);
    check_moves(engine, "gfx950", CDNA);
    check_moves(engine, "gfx1201", RDNA);
    check_moves(engine, "sm_90", NVIDIA);
}

/// Runs one kernel that stores a row of results for each move.
fn check_moves(engine: &Engine, chip: &str, moves: &[Move]) {
    const THREADS: usize = 128;
    let target = Target::find(chip).unwrap();
    let lanes = target.subgroup_sizes[0];
    let shape = [moves.len() as u64, THREADS as u64];
    let out = Array::from_values(Type::I32, &shape, &vec![0; moves.len() * THREADS]).unwrap();

    let mut body: String = CONSTANTS.iter().map(|n| format!("%c{n} = arith.constant {n} : i32\n")).collect();
    body += "%old = arith.constant -1 : i32
             %lane = gpu.lane_id
             %x = arith.index_cast %lane : index to i32
             %odd = arith.trunci %x : i32 to i1\n";
    for (row, (ops, _)) in moves.iter().enumerate() {
        body += &format!(
            "scf.execute_region {{
               {ops}
               %row = arith.constant {row} : index
               memref.store %y, %out[%row, %tid] : memref<{}>
               scf.yield
             }}\n",
            out.type_name()
        );
    }

    let launch = Launch { target: Some(target), ..workgroup(THREADS as u32, lanes) };
    let got: Vec<i32> = run(engine, launch, &[("out", &out)], &body).values().map(|value| value as i32).collect();
    for ((ops, want_in_lane), row) in moves.iter().zip(got.chunks(THREADS)) {
        let want: Vec<i32> = (0..THREADS as i32).map(|thread| want_in_lane(thread % lanes as i32)).collect();
        assert_eq!(row, want, "{ops}");
    }
}
