//! Builds a program around a kernel, runs it on the simulator and on the adapter, and compares the bytes.

use crate::profiles::assert_translates;
use warpcheck::gpu::{Capabilities, ShaderText};
use warpcheck_ir::{Alloc, Builder, Geometry, Launch, Op, Program, Result, Space, Type, Value};
use warpcheck_sim::{Argument, Buffer, Checks, Device, Options};

/// A program that launches `body` on `buffers` global buffers.
pub fn program(geometry: Geometry, buffers: usize, body: impl FnOnce(&mut Builder, &[Value])) -> Program {
    host_program(buffers, |b, buffers| launch(b, geometry, |b| body(b, buffers)))
}

pub fn launch(b: &mut Builder, geometry: Geometry, body: impl FnOnce(&mut Builder)) {
    let grid = geometry.grid.map(|size| b.index(size.into()));
    let block = geometry.block.map(|size| b.index(size.into()));
    b.begin_block();
    body(b);
    let body = b.end_block(&[]);
    let subgroup_size = geometry.subgroup_size;
    b.effect(Op::Launch(Box::new(Launch {
        name: "test".into(),
        grid,
        block,
        subgroup_size,
        generated: false,
        dispatch: None,
        body,
    })));
}

/// A program whose host runs `body` on `buffers` global buffers.
pub fn host_program(buffers: usize, body: impl FnOnce(&mut Builder, &[Value])) -> Program {
    let mut b = Builder::default();
    let buffers: Vec<_> = (0..buffers).map(|_| b.param(Type::Buffer)).collect();
    body(&mut b, &buffers);
    let host = b.finish(&[]);
    host.verify().expect("the test's kernel is well formed");
    let parameter = |number| warpcheck_ir::Parameter {
        number,
        name: format!("buffer {number}"),
        kind: warpcheck_ir::ParameterKind::Bytes { view: None },
        read: true,
        written: true,
        padded_to_words: false,
        span: Default::default(),
    };
    let parameters = (0..buffers.len() as u32).map(parameter).collect();
    Program {
        name: "test".into(),
        host,
        parameters,
        results: Vec::new(),
        target: None,
        findings: Vec::new(),
        calls: Vec::new(),
        refusals: Vec::new(),
    }
}

pub fn alloc(b: &mut Builder, space: Space, bytes: u32) -> Value {
    let bytes = b.index(bytes.into());
    b.alloc(Alloc { space, bytes, name: "memory".into(), element: Type::I8, temporary: false })
}

pub struct Outputs {
    pub buffers: Vec<Vec<u8>>,
    pub printed: String,
}

/// Runs the program's launches on `device`, or else on the simulator.
pub fn run(program: &Program, inputs: &[Vec<u8>], device: Option<&mut dyn Device>) -> Result<Outputs> {
    let mut arguments: Vec<_> = inputs.iter().map(|bytes| Argument::Buffer(Buffer::filled(bytes.clone()))).collect();
    let options = Options { checks: Checks::NONE, ..Options::default() };
    let outcome = warpcheck_sim::run(program, &mut arguments, &options, device)?;
    let bytes = |argument| if let Argument::Buffer(buffer) = argument { buffer.bytes().to_vec() } else { Vec::new() };
    Ok(Outputs { buffers: arguments.into_iter().map(bytes).collect(), printed: outcome.printed })
}

/// The shader of a program that has one.
pub fn shader(program: &Program, inputs: &[Vec<u8>], capabilities: Capabilities) -> String {
    let mut text = ShaderText::new("", capabilities);
    run(program, inputs, Some(&mut text)).unwrap();
    text.shaders.remove(0)
}

/// Also checks the program's shaders for every profile.
pub fn assert_agree(gpu: &mut dyn Device, program: &Program, inputs: &[Vec<u8>], what: &str) {
    assert_translates(what, |device| run(program, inputs, Some(device)).map(drop));
    let wanted = run(program, inputs, None).unwrap_or_else(|error| panic!("{what}, on the simulator: {error}"));
    let got = run(program, inputs, Some(gpu)).unwrap_or_else(|error| panic!("{what}, on the adapter: {error}"));
    for (buffer, (wanted, got)) in wanted.buffers.iter().zip(&got.buffers).enumerate() {
        let first = wanted.iter().zip(got).position(|(wanted, got)| wanted != got);
        assert_eq!(first, None, "{what}: this byte of buffer {buffer} differs");
    }
    assert_eq!(got.printed, wanted.printed, "{what}");
}
