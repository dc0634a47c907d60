# The big English-German model of "Attention Is All You Need". docs/paper.md has the commands.
#
# Decoding (6.1) is what `translate` and `evaluate` do by default: beam 4, length penalty alpha 0.6, and at most the
# input's length + 50 tokens. Add --no-split, and --tokenize paper-de for paper-style BLEU.

# The shape (Table 3), Adam and the learning rate of equation 3 (5.3).
preset: big

# Data and batches (5.1).
subwords: bpe
vocabSize: 37000
batchTokens: 25000

# Length (5.2) and regularization (5.4).
steps: 300000
warmupSteps: 4000
dropout: 0.3
labelSmoothing: 0.1

# Averaging (6.1). The paper gives an interval for the base model alone: ten minutes. A big step took 1 s.
checkpointEvery: 600
averageCheckpoints: 20

# The paper has no early stop and no further tricks. With no validation, the model is always the average.
validation: false
extras: false
