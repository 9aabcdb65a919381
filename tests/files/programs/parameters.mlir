// `weights.irpa` holds `ramp`, the i8s 1 to 4, and `sevens`, a splat of four. `weights.safetensors` holds `pair`, 8 and 9.
// RUN: run %s -e named --parameters model=%S/inputs/weights.irpa --parameters %S/inputs/weights.safetensors --expect 'ret0=4xi8=1 2 3 4' --expect 'ret1=2xi8=8 9' --expect 'ret2=2xi8=7 7'
// RUN: run %s -e values --parameters model=%S/inputs/weights.irpa --parameters %S/inputs/weights.safetensors --expect 'ret0=6xi8=3 4 1 8 9 7' --expect 'ret1=2xi8=8 9'
// RUN: run %s -e commands --parameters model=%S/inputs/weights.irpa --parameters %S/inputs/weights.safetensors --expect 'ret0=8xi8=1 2 7 3 4 9 7 2' --expect 'ret1=2xi8=8 9' --expect 'ret2=2xi8=3 4'
// RUN: run %s -e named --parameters model=%S/inputs/weights.irpa --parameters %S/inputs/weights.safetensors --save %t/case
// RUN: run %t/case
// RUN: run %s -e named
// EXIT: 2
// ERR: the program needs the parameter `ramp`
// ERR: --parameters model=FILE
// RUN: run %s -e named --parameters model=%S/inputs/weights.safetensors
// EXIT: 2
// ERR: have no parameter `ramp`
// RUN: run %s -e too_large --parameters model=%S/inputs/weights.irpa --parameters %S/inputs/weights.safetensors
// EXIT: 2
// ERR: the parameter `ramp` has 4 bytes, and the program needs 8
// RUN: run %s -e named --parameters model=%s
// EXIT: 2
// ERR: neither an .irpa nor a .safetensors file
!any = !stream.resource<*>
!constant = !stream.resource<constant>
util.global private @ramp = #flow.parameter.named<"model"::"ramp"> : tensor<4xi8>
util.global private @pair = #stream.parameter.named<"pair"> : tensor<2xi8>
util.global private @wide = #flow.parameter.named<"model"::"ramp"> : tensor<4xi16>

util.func public @named() -> (tensor<4xi8>, tensor<2xi8>, tensor<2xi8>) {
  %model = util.buffer.constant : !util.buffer = "model"
  %sevens = util.buffer.constant : !util.buffer = "sevens"
  %at2 = arith.constant 2 : i64
  %a = util.global.load @ramp : tensor<4xi8>
  %b = util.global.load @pair : tensor<2xi8>
  %c = flow.parameter.load %model::%sevens[%at2] : tensor<2xi8>
  util.return %a, %b, %c : tensor<4xi8>, tensor<2xi8>, tensor<2xi8>
}

util.func public @too_large() -> tensor<4xi16> {
  %a = util.global.load @wide : tensor<4xi16>
  util.return %a : tensor<4xi16>
}

util.func public @values() -> (!hal.buffer_view, !hal.buffer_view) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %model = util.buffer.constant : !util.buffer = "model"
  %ramp = util.buffer.constant : !util.buffer = "ramp"
  %sevens = util.buffer.constant : !util.buffer = "sevens"
  %pair = util.buffer.constant : !util.buffer = "pair"
  %at0 = arith.constant 0 : i64
  %at2 = arith.constant 2 : i64
  %loaded = stream.tensor.parameter.load %pair[%at0] : tensor<2xi8> in !constant{%c2}
  %seven, %t0 = stream.async.parameter.load %model::%sevens[%at0] : !constant{%c1} => !stream.timepoint
  %room = stream.async.alloca : !any{%c6}
  %a, %t1 = stream.async.parameter.gather {
    %model::%ramp[%at2] -> %room[%c0 to %c2 for %c2] : !any{%c6},
    %model::%ramp[%at0] -> %room[%c2 to %c3 for %c1] : !any{%c6}
  } : !any => !stream.timepoint
  %b, %t2 = stream.async.parameter.read await(%t1) %pair[%at0] -> %a[%c3 to %c5 for %c2] : !any{%c6} => !stream.timepoint
  %c = stream.async.update %seven, %b[%c5 to %c6] : !constant{%c1} -> %b as !any{%c6}
  %first = stream.tensor.export %c : tensor<6xi8> in !any{%c6} -> !hal.buffer_view
  %second = stream.tensor.export %loaded : tensor<2xi8> in !constant{%c2} -> !hal.buffer_view
  util.return %first, %second : !hal.buffer_view, !hal.buffer_view
}

util.func public @commands() -> (!hal.buffer_view, !hal.buffer_view, !hal.buffer_view) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %model = util.buffer.constant : !util.buffer = "model"
  %ramp = util.buffer.constant : !util.buffer = "ramp"
  %sevens = util.buffer.constant : !util.buffer = "sevens"
  %pair = util.buffer.constant : !util.buffer = "pair"
  %at0 = arith.constant 0 : i64
  %at1 = arith.constant 1 : i64
  %at2 = arith.constant 2 : i64
  %new, %t0 = stream.cmd.parameter.load {%pair[%at0] : !constant{%c2}} => !stream.timepoint
  %old:2, %t1 = stream.parameter.load await(%t0) => {
    "model"::"sevens"[%at0] : !constant{%c4},
    "model"::"ramp"[%at2] : !constant{%c2}
  } => !stream.timepoint
  %room = stream.resource.alloc uninitialized : !any{%c8}
  %t2 = stream.cmd.parameter.gather await(%t1) => {
    %model::%ramp[%at0] -> %room[%c0 for %c2] : !any{%c8},
    %model::%sevens[%at0] -> %room[%c2 for %c1] : !any{%c8}
  } => !stream.timepoint
  %t3 = stream.cmd.parameter.read await(%t2) => %model::%ramp[%at2] -> %room[%c3 for %c2] : !any{%c8} => !stream.timepoint
  %t4 = stream.parameter.read await(%t3) => "pair"[%at1] -> %room[%c5 for %c1] : !any{%c8} => !stream.timepoint
  %t5 = stream.parameter.gather await(%t4) => {
    "model"::"sevens"[%at0] -> %room[%c6 for %c1] : !any{%c8},
    "model"::"ramp"[%at1] -> %room[%c7 for %c1] : !any{%c8}
  } => !stream.timepoint
  %ready = stream.timepoint.await %t5 => %room : !any{%c8}
  %first = stream.tensor.export %ready : tensor<8xi8> in !any{%c8} -> !hal.buffer_view
  %second = stream.tensor.export %new : tensor<2xi8> in !constant{%c2} -> !hal.buffer_view
  %third = stream.tensor.export %old#1 : tensor<2xi8> in !constant{%c2} -> !hal.buffer_view
  util.return %first, %second, %third : !hal.buffer_view, !hal.buffer_view, !hal.buffer_view
}
