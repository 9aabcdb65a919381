//! `compare` draws inputs that show the faults which ordinary values hide, and passes right kernels on them.

use warpcheck::{Comparison, Engine, ErrorKind, FindingKind, Kernel, Launch, Limits, Report, Result, Source};

/// The messages of the mismatches between two texts.
fn mismatches(reference: &str, candidate: &str) -> Result<Vec<String>> {
    let reference = Source::new("reference", reference);
    let candidate = Source::new("candidate", candidate);
    let (reference, candidate) = Kernel::pair(reference, candidate, &Launch::default(), Limits::default())?;
    let mut report = Report::default();
    Engine::default().compare(&Comparison::new(&reference, &candidate), &mut report)?;
    let mismatches = report.findings.into_iter().filter(|finding| finding.kind == FindingKind::Mismatch);
    Ok(mismatches.map(|finding| finding.message).collect())
}

/// The reference agrees with `right`, and differs from `wrong` on the draw that `draw` names.
fn assert_shown_by(draw: &str, reference: &str, right: &str, wrong: &str) {
    assert_eq!(mismatches(reference, right).unwrap(), Vec::<String>::new());
    let found = mismatches(reference, wrong).unwrap();
    assert!(found.first().is_some_and(|message| message.contains(draw)), "{found:?}");
}

/// A function that stores the `%y` that `body` makes of each `%x`.
fn elementwise(element: &str, body: &str) -> String {
    format!(
        "func.func @f(%in: memref<64x{element}>, %out: memref<64x{element}>) {{
          affine.for %i = 0 to 64 {{
            %x = affine.load %in[%i] : memref<64x{element}>
            {body}
            affine.store %y, %out[%i] : memref<64x{element}>
          }}
          return
        }}"
    )
}

/// The log of the sum of the exponentials of a row, after `%shift` is taken from each element.
fn log_sum_exp(shift: &str) -> String {
    format!(
        "func.func @f(%in: memref<16xf32>, %out: memref<f32>) {{
          %zero = arith.constant 0.0 : f32
          %one = arith.constant 1.0 : f32
          %least = arith.constant -3.0e38 : f32
          %max = affine.for %i = 0 to 16 iter_args(%best = %least) -> f32 {{
            %x = affine.load %in[%i] : memref<16xf32>
            %next = arith.maximumf %best, %x : f32
            affine.yield %next : f32
          }}
          %shift = {shift} : f32
          %sum = affine.for %i = 0 to 16 iter_args(%total = %zero) -> f32 {{
            %x = affine.load %in[%i] : memref<16xf32>
            %shifted = arith.subf %x, %shift : f32
            %e = math.exp %shifted : f32
            %next = arith.addf %total, %e : f32
            affine.yield %next : f32
          }}
          %log = math.log %sum : f32
          %result = arith.addf %log, %shift : f32
          affine.store %result, %out[] : memref<f32>
          return
        }}"
    )
}

#[test]
fn large_values_show_a_softmax_without_its_maximum() {
    let reference = log_sum_exp("arith.mulf %max, %one");
    let right = log_sum_exp("arith.addf %max, %one");
    assert_shown_by("values near", &reference, &right, &log_sum_exp("arith.mulf %zero, %one"));
    assert_shown_by("all negative", &reference, &right, &log_sum_exp("arith.maximumf %max, %zero"));
}

#[test]
fn wide_values_show_a_lost_clamp() {
    let limit = "%limit = arith.constant 5000 : i32\n";
    let reference = elementwise("i32", &format!("{limit}%y = arith.minsi %x, %limit : i32"));
    let selects = "%less = arith.cmpi slt, %x, %limit : i32\n%y = arith.select %less, %x, %limit : i32";
    let right = elementwise("i32", &format!("{limit}{selects}"));
    assert_shown_by("every magnitude", &reference, &right, &elementwise("i32", "%y = arith.ori %x, %x : i32"));
}

#[test]
fn an_infinity_shows_a_read_that_is_multiplied_by_zero() {
    let next = "%zero = arith.constant 0.0 : f32\n%next = affine.load %in[(%i + 1) mod 64] : memref<64xf32>\n";
    let with_padding =
        |padding: &str| elementwise("f32", &format!("{next}%pad = {padding} : f32\n%y = arith.addf %x, %pad : f32"));
    let reference = with_padding("arith.addf %zero, %zero");
    let right = with_padding("arith.mulf %zero, %zero");
    assert_shown_by("infinities in argument 0", &reference, &right, &with_padding("arith.mulf %zero, %next"));
}

#[test]
fn independent_dynamic_sizes_differ() {
    let function = |axis: u32| {
        format!(
            "func.func @f(%in: memref<?x?xf32>) -> index {{
              %axis = arith.constant {axis} : index
              %size = memref.dim %in, %axis : memref<?x?xf32>
              return %size : index
            }}"
        )
    };
    assert_eq!(mismatches(&function(0), &function(0)).unwrap().len(), 0);
    assert_eq!(mismatches(&function(0), &function(1)).unwrap().len(), 1);
}

/// Each thread takes a ticket, and the one that `slot` names stores `value` there.
fn tickets(slot: &str, value: &str) -> String {
    format!(
        "func.func @f(%out: memref<32xi32>) {{
          %c1 = arith.constant 1 : index
          %c31 = arith.constant 31 : index
          %c32 = arith.constant 32 : index
          %zero = arith.constant 0 : i32
          %one = arith.constant 1 : i32
          %counter = memref.alloc() : memref<i32>
          memref.store %zero, %counter[] : memref<i32>
          gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
                     threads(%thread, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {{
            %ticket = memref.atomic_rmw addi %one, %counter[] : (i32, memref<i32>) -> i32
            %mirrored = arith.subi %c31, %thread : index
            %place = arith.index_cast {slot} : index to i32
            %value = arith.addi %ticket, {value} : i32
            %at = arith.index_cast %place : i32 to index
            memref.store %value, %out[%at] : memref<32xi32>
            gpu.terminator
          }}
          return
        }}"
    )
}

#[test]
fn an_output_that_the_order_of_atomics_permutes_is_no_mismatch() {
    let reference = tickets("%thread", "%zero");
    let error = mismatches(&reference, &tickets("%mirrored", "%zero")).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Unsupported);
    assert!(error.message.contains("order of the atomics"), "{error}");
    assert_eq!(mismatches(&reference, &tickets("%mirrored", "%one")).unwrap().len(), 1);
}

#[test]
fn either_file_may_name_the_target() {
    let kernel = |attributes: &str| {
        format!(
            "gpu.module @m {attributes} {{
              gpu.func @f(%out: memref<index>) kernel attributes {{known_block_size = array<i32: 1, 1, 1>}} {{
                %size = gpu.subgroup_size : index
                memref.store %size, %out[] : memref<index>
                gpu.return
              }}
            }}"
        )
    };
    let plain = kernel("");
    let targeted = kernel(r#"[#rocdl.target<chip = "gfx942">]"#);
    assert_eq!(mismatches(&plain, &targeted).unwrap(), Vec::<String>::new());
    assert_eq!(mismatches(&targeted, &plain).unwrap(), Vec::<String>::new());
}
