// Assembles this kernel as SPIR-V 1.0, with the three constants as specialization constants 1, 2 and 3:
//
//   kernel void scale(global int *x, global float *y, int amount) {
//     size_t i = get_global_id(0);
//     x[i] = (enabled ? x[i] * factor : x[i]) + amount;    // factor = 2, enabled = true
//     y[i] = 0.5f;                                         // constant 3, which has no name
//   }

/** An opcode and its operands: `%name` is an id, and any other string is a literal. */
const INSTRUCTIONS: (number | string)[][] = [
  [17, 4], // Capability Addresses
  [17, 6], // Capability Kernel
  [17, 11], // Capability Int64
  [14, 2, 2], // MemoryModel Physical64 OpenCL
  [15, 6, '%scale', 'scale', '%globalId'], // EntryPoint Kernel
  [5, '%globalId', '__spirv_BuiltInGlobalInvocationId'], // Name
  [5, '%factor', 'factor'],
  [5, '%enabled', 'enabled'],
  [71, '%globalId', 11, 28], // Decorate BuiltIn GlobalInvocationId
  [71, '%globalId', 22], // Decorate Constant
  [71, '%factor', 1, 1], // Decorate SpecId
  [71, '%enabled', 1, 2],
  [71, '%level', 1, 3],
  [19, '%void'], // TypeVoid
  [20, '%bool'], // TypeBool
  [21, '%int', 32, 0], // TypeInt
  [21, '%long', 64, 0],
  [22, '%float', 32], // TypeFloat
  [23, '%long3', '%long', 3], // TypeVector
  [32, '%idPointer', 1, '%long3'], // TypePointer Input
  [32, '%ints', 5, '%int'], // TypePointer CrossWorkgroup
  [32, '%floats', 5, '%float'],
  [33, '%signature', '%void', '%ints', '%floats', '%int'], // TypeFunction
  [50, '%int', '%factor', 2], // SpecConstant
  [48, '%bool', '%enabled'], // SpecConstantTrue
  [50, '%float', '%level', 0x3f000000],
  [59, '%idPointer', '%globalId', 1], // Variable Input
  [54, '%void', '%scale', 0, '%signature'], // Function
  [55, '%ints', '%x'], // FunctionParameter
  [55, '%floats', '%y'],
  [55, '%int', '%amount'],
  [248, '%entry'], // Label
  [61, '%long3', '%ids', '%globalId'], // Load
  [81, '%long', '%i', '%ids', 0], // CompositeExtract
  [70, '%ints', '%xi', '%x', '%i'], // InBoundsPtrAccessChain
  [61, '%int', '%old', '%xi'],
  [132, '%int', '%scaled', '%old', '%factor'], // IMul
  [169, '%int', '%chosen', '%enabled', '%scaled', '%old'], // Select
  [128, '%int', '%sum', '%chosen', '%amount'], // IAdd
  [62, '%xi', '%sum'], // Store
  [70, '%floats', '%yi', '%y', '%i'],
  [62, '%yi', '%level'],
  [253], // Return
  [56], // FunctionEnd
];

export function assembleModule(): Uint32Array {
  const ids: string[] = [];
  const encode = (operand: number | string): number[] => {
    if (typeof operand === 'number') return [operand];
    if (operand.startsWith('%')) return [ids.indexOf(operand) + 1 || ids.push(operand)];
    const words = new Uint32Array((operand.length >> 2) + 1);
    Buffer.from(words.buffer).write(operand);
    return [...words];
  };
  const body = INSTRUCTIONS.flatMap(([opcode, ...operands]) => {
    const words = operands.flatMap(encode);
    return [((words.length + 1) << 16) | (opcode as number), ...words];
  });
  return Uint32Array.from([0x07230203, 0x00010000, 0, ids.length + 1, 0, ...body]);
}
