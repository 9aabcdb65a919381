//! The default tolerance passes honest rounding, and catches one dropped term.

use warpcheck::{Comparison, Engine, FindingKind, Kernel, Launch, Report, Settings, Source};

/// A kernel in which each thread folds one row, as `body` says, from `%x` and `%acc` into `%next`.
#[derive(Clone, Copy)]
struct Fold {
    rows: u32,
    length: u32,
    element: &'static str,
    accumulator: &'static str,
    body: &'static str,
    /// Makes `%result` of `%total`.
    finish: &'static str,
    backwards: bool,
    dropped: u32,
}

const SUM: Fold = Fold {
    rows: 32,
    length: 1024,
    element: "f32",
    accumulator: "f32",
    body: "%next = arith.addf %acc, %x : f32",
    finish: "%result = arith.bitcast %total : f32 to f32",
    backwards: false,
    dropped: 0,
};

impl Fold {
    fn kernel(self) -> Kernel {
        let Fold { rows, length, element, accumulator, body, finish, backwards, dropped } = self;
        let input = format!("memref<{rows}x{length}x{element}>");
        let output = format!("memref<{rows}x{element}>");
        let column = if backwards { "arith.subi %last, %i" } else { "arith.addi %c0, %i" };
        let text = format!(
            "gpu.module @m {{ gpu.func @fold(%in: {input}, %out: {output}) kernel {{
              %c0 = arith.constant 0 : index
              %c1 = arith.constant 1 : index
              %last = arith.constant {last} : index
              %end = arith.constant {end} : index
              %zero = arith.constant 0.0 : {accumulator}
              %row = gpu.thread_id x
              %total = scf.for %i = %c0 to %end step %c1 iter_args(%acc = %zero) -> {accumulator} {{
                %column = {column} : index
                %x = memref.load %in[%row, %column] : {input}
                {body}
                scf.yield %next : {accumulator}
              }}
              {finish}
              memref.store %result, %out[%row] : {output}
              gpu.return
            }} }}",
            last = length - 1,
            end = length - dropped,
        );
        Kernel::new(Source::new("fold", text), &Launch { block: Some([rows, 1, 1]), ..Launch::default() }).unwrap()
    }
}

/// On how many of three seeds the two differ.
fn mismatches(reference: Fold, candidate: Fold) -> usize {
    let reference = reference.kernel();
    let candidate = candidate.kernel();
    let differs = |&seed: &u64| {
        let mut report = Report::default();
        let engine = Engine::new(Settings { seed, ..Settings::default() });
        engine.compare(&Comparison::new(&reference, &candidate), &mut report).unwrap();
        assert!(report.findings.iter().all(|finding| finding.kind == FindingKind::Mismatch));
        !report.findings.is_empty()
    };
    (0..3).filter(differs).count()
}

fn assert_discerns(reference: Fold, honest: Fold) {
    for rows in [1, 32] {
        let reference = Fold { rows, ..reference };
        let honest = Fold { rows, backwards: true, ..honest };
        assert_eq!(mismatches(reference, honest), 0, "a false alarm with {rows} rows");
        assert!(rows == 1 || mismatches(reference, Fold { dropped: 1, ..honest }) == 3, "a dropped term passed");
    }
}

const WIDE_F16: Fold = Fold {
    element: "f16",
    body: "%w = arith.extf %x : f16 to f32\n %next = arith.addf %acc, %w : f32",
    finish: "%result = arith.truncf %total : f32 to f16",
    ..SUM
};

#[test]
fn a_sum_in_another_order() {
    assert_discerns(SUM, SUM);
    assert_eq!(mismatches(Fold { rows: 1, ..SUM }, Fold { rows: 1, dropped: 1, ..SUM }), 3);
}

const NARROW_F16: Fold = Fold {
    accumulator: "f16",
    body: "%next = arith.addf %acc, %x : f16",
    finish: "%result = arith.bitcast %total : f16 to f16",
    ..WIDE_F16
};

#[test]
fn a_narrow_accumulator_is_allowed_for_only_if_the_reference_has_one() {
    assert_discerns(NARROW_F16, NARROW_F16);
    assert_discerns(NARROW_F16, WIDE_F16);
    assert_eq!(mismatches(WIDE_F16, NARROW_F16), 3);
}

#[test]
fn a_narrowing_that_both_kernels_do_hides_no_term() {
    let body = "%e = math.exp %x : f32\n %n = arith.truncf %e : f32 to f8E5M2
        %w = arith.extf %n : f8E5M2 to f32\n %next = arith.addf %acc, %w : f32";
    let narrowed = Fold { length: 300, body, ..SUM };
    assert_discerns(narrowed, narrowed);
}

#[test]
fn a_sum_of_exponentials() {
    let exponentials = Fold { body: "%e = math.exp %x : f32\n %next = arith.addf %acc, %e : f32", ..SUM };
    let base_two = "%log2e = arith.constant 1.44269504 : f32\n %y = arith.mulf %x, %log2e : f32
        %e = math.exp2 %y : f32\n %next = arith.addf %acc, %e : f32";
    assert_discerns(exponentials, Fold { body: base_two, ..SUM });
}

#[test]
fn terms_rounded_to_a_narrow_type() {
    let sines = Fold { length: 256, body: "%s = math.sin %x : f32\n %next = arith.addf %acc, %s : f32", ..SUM };
    let narrowed = "%s = math.sin %x : f32\n %n = arith.truncf %s : f32 to bf16
        %w = arith.extf %n : bf16 to f32\n %next = arith.addf %acc, %w : f32";
    assert_discerns(sines, Fold { body: narrowed, ..sines });
}

#[test]
fn a_result_that_is_rounded_the_wrong_way_is_not_noise() {
    let finish = "%bits = arith.bitcast %total : f32 to i32\n %mask = arith.constant -8192 : i32
        %cut = arith.andi %bits, %mask : i32\n %short = arith.bitcast %cut : i32 to f32
        %result = arith.truncf %short : f32 to f16";
    let short = Fold { rows: 256, length: 16, ..WIDE_F16 };
    assert_eq!(mismatches(short, Fold { finish, ..short }), 3);
}
