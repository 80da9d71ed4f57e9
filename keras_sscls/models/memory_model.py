"""What DARLM and ARLM share: subnets that attend to a memory of the tokens."""

from keras import ops

from keras_sscls.layers import SharedMemory
from keras_sscls.layers.masking import Tensor
from keras_sscls.layers.packing import PackedRows
from keras_sscls.models.sentence_model import SentenceModel
from keras_sscls.models.train_step import Outputs


class MemoryModel(SentenceModel):
    """A subclass has a `memory`, and defines `attend`."""

    memory: SharedMemory

    def attend(self, memory: Tensor, mask: Tensor) -> Outputs:
        """The outputs, with `attention`, from either form of `AttentionSubnet`'s memory."""
        raise NotImplementedError

    def read(self, vectors: Tensor, token_ids: Tensor, padding_mask: Tensor) -> Outputs:
        mask = self.encoder.word_mask(token_ids, padding_mask)
        return self.attend(self.memory(vectors, mask=mask), mask)

    def read_packed(self, token_ids: Tensor, padding_mask: Tensor, packing: Tensor) -> Outputs:
        """The head stays on the packed rows too, unless a window would reach the next sentence.

        [SEP] and [CLS] lie between two sentences, and the convolutions read them as zeros.
        """
        if max(self.memory.windows) // 2 > len(self.encoder.frame_ids):
            return super().read_packed(token_ids, padding_mask, packing)
        rows = PackedRows(packing, ops.shape(token_ids))
        is_word = rows.pack(self.encoder.word_mask(token_ids, padding_mask))
        vectors = self.encoder(token_ids, padding_mask, packing=packing, unpack=False)
        memory = self.memory(vectors, mask=is_word)
        outputs = self.attend(
            ops.reshape(memory, (-1, memory.shape[-1])),
            ops.logical_and(rows.members(), ops.reshape(is_word, (1, -1))),
        )
        by_place = ops.transpose(ops.sum(outputs["attention"], axis=0))
        return outputs | {"attention": ops.swapaxes(rows.unpack(by_place), 1, 2)}
