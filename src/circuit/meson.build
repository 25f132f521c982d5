library_sources += files(
  'circuit.c', 'clifford_form.c', 'clifford_names.c', 'cursor.c', 'gate_table.c', 'name_table.c',
  'noise.c', 'read.c', 'source.c',
  'qasm/definitions.c', 'qasm/dialects.c', 'qasm/expansion.c', 'qasm/expression.c',
  'qasm/lexer.c', 'qasm/operands.c', 'qasm/reader.c', 'qasm/statements.c',
  'stim/reader.c', 'stim/scanner.c', 'stim/syntax.c', 'stim/targets.c', 'stim/text.c',
  'error_model.c', 'stim/error_model_reader.c',
)
library_deps += dependency('libxxhash').partial_dependency(compile_args: true)
library_sources += files(
  'gate_rotations.c', 'lowering.c', 'rotation.c', 'stim/angles.c', 'stim/builder.c', 'used_qubits.c',
)
library_sources += files(
  'classical.c', 'qasm/control_flow.c', 'qasm/controlled.c', 'qasm/declarations.c',
  'qasm/evaluation.c', 'qasm/literals.c', 'qasm/modifiers.c', 'qasm/selection.c', 'qasm/symbols.c',
  'qasm/dense_powers.c', 'qasm/values.c',
)
