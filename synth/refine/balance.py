"""Rebuilds trees of ANDs and of XORs so that late signals enter last.

A tree ends at gates with several readers, so nothing is copied and the circuit never grows.
"""

from semsynth.netlist import AND, FALSE, XOR, Builder, Netlist


def balance(netlist: Netlist) -> Netlist:
    """An equivalent gate netlist that is no larger and no deeper."""
    netlist = netlist.swept()
    first = netlist.first_gate
    readers = netlist.reader_counts()
    trees: dict[int, tuple[int, list[int]]] = {}  # root: (AND or XOR, the literals that it joins)
    gates = zip(netlist.fanins.tolist(), netlist.tables.tolist(), strict=True)
    for node, (fanins, table) in enumerate(gates, first):
        leaves: list[int] = []
        for literal in fanins:
            below = literal >> 1
            is_inner = below >= first and readers[below] == 1 and trees[below][0] == table
            if is_inner and (table == XOR or not literal & 1):
                more = trees.pop(below)[1]
                more[0] ^= literal & 1
            else:
                more = [literal]
            if len(more) > len(leaves):
                leaves, more = more, leaves
            leaves += more
        trees[node] = table, leaves

    builder = Builder(netlist.num_inputs)
    copies = dict(enumerate([FALSE, *builder.inputs]))
    for node, (table, leaves) in trees.items():
        literals = [copies[leaf >> 1] ^ leaf & 1 for leaf in leaves]
        copies[node] = (
            builder.all_of(set(literals)) if table == AND else builder.parity_of(literals)
        )
    return builder.finish(copies[output >> 1] ^ output & 1 for output in netlist.outputs.tolist())
