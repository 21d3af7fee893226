// The control table written out as a designer would. The regression test holds it to the table.
module cpu_control (
    input  wire [3:0] opcode,
    input  wire       zero, carry,
    output reg  [2:0] alu_op,
    output wire       immediate, write_acc, write_flags, read_mem, write_mem, jump, push, halt
);
    localparam LDI = 1, LD = 2, ST = 3, ADD = 4, SUB = 5, AND = 6, XOR = 7, ADDI = 8, CMP = 9,
               JMP = 10, JZ = 11, JC = 12, CALL = 13, HALT = 15;

    always @* case (opcode)
        ADD, ADDI: alu_op = 1;
        SUB, CMP:  alu_op = 2;
        AND:       alu_op = 3;
        XOR:       alu_op = 4;
        default:   alu_op = 0;
    endcase

    assign immediate   = opcode == LDI || opcode == ADDI;
    assign write_flags = opcode >= ADD && opcode <= CMP;
    assign write_acc   = opcode == LDI || opcode == LD || (write_flags && opcode != CMP);
    assign read_mem    = opcode == LD || (write_flags && !immediate);
    assign push        = opcode == CALL;
    assign write_mem   = opcode == ST || push;
    assign jump        = opcode == JMP || push || (opcode == JZ && zero) || (opcode == JC && carry);
    assign halt        = opcode == HALT;
endmodule
