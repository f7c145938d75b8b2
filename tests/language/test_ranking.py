import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from language.ranking import TermIndex, bm25, coverage, keys_of

documents = st.lists(st.lists(st.sampled_from("abcde"), max_size=6), max_size=6)


def test_a_rare_term_outweighs_a_common_one():
    index = TermIndex.of([["parcel", "late"], ["parcel", "lost"], ["lamp", "lit"]])
    assert bm25(index.counts(keys_of(["parcel", "lamp"])), index.lengths).sum(axis=0).argmax() == 2


def test_coverage_counts_a_term_that_nothing_holds_against_every_document():
    index = TermIndex.of([["parcel"], ["lamp"]])
    assert coverage(index.counts(keys_of(["parcel"]))).tolist() == [1, 0]
    assert coverage(index.counts(keys_of(["parcel", "zebra"])))[0] < 0.5


@given(documents, documents, st.randoms())
def test_a_revised_index_equals_one_built_afresh(old, new, random):
    kept = np.array([random.random() < 0.6 for _ in old], dtype=bool)
    expected = [terms for terms, stays in zip(old, kept, strict=True) if stays] + new
    revised = TermIndex.of(old).revised(kept, TermIndex.of(new))
    assert revised.counts(keys_of("abcde")).tolist() == [[terms.count(t) for terms in expected] for t in "abcde"]
    assert revised.lengths.tolist() == [len(terms) for terms in expected]
