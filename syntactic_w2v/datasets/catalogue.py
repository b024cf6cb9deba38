"""The treebanks that can be fetched: Universal Dependencies 2.16, each under CC BY-SA 4.0."""

from typing import NamedTuple

RELEASE = "2.16"
HOST = "https://raw.githubusercontent.com/UniversalDependencies"


class Treebank(NamedTuple):
    """A repository at the commit of the release's tag, and the git blob id of each split's file.

    To add one, take them from ``git rev-parse r2.16^{commit}`` and ``git ls-tree r2.16``.
    """

    repository: str
    commit: str
    train: str
    dev: str
    test: str


TREEBANKS = {
    "de_gsd": Treebank(
        "UD_German-GSD",
        commit="0726bb0c7e7328d5ef1a5d65c70d184882eacd95",
        train="9d2f5124449fc1b4ca34be17857c16e84a36bac2",
        dev="27d148550b267edfbfbf832759d6dde3b6d4488c",
        test="93e8f95c5cdb44facb7a051525168edc38df4724",
    ),
    "en_ewt": Treebank(
        "UD_English-EWT",
        commit="4c89b5833a70aa5ed3a00bad2f23f57992cc7df8",
        train="34731d23bafeeff233fdcee18ffc0254b1aa0e28",
        dev="a994b6990643429070ecc6e236d26ad6a04bfefb",
        test="c59667960ae967636606f47bc35f132a5557ad39",
    ),
    "es_gsd": Treebank(
        "UD_Spanish-GSD",
        commit="85cc9ba98d7e91b536e5c3da2956e8c2f818ad1f",
        train="d3d4a1dc5fa06d35c83fc2c1945b44dc36a8955f",
        dev="7312936bbd555b6d6cda623cd41acbe15fce2f13",
        test="447e3960af619aed0e162691bfaada95cff756e4",
    ),
    "fi_tdt": Treebank(
        "UD_Finnish-TDT",
        commit="e7ad38b96189b3f43472442703d26b8a315b6589",
        train="c40c00e550565b2b43dd3d4aa5f75159810823a9",
        dev="acba0d796f72c736eba59b923234743f131f8ce6",
        test="e69e8e7a6d248b42c8624244f773ce4202eaeeb4",
    ),
    "fr_gsd": Treebank(
        "UD_French-GSD",
        commit="42fdb4fc842d060c9f8af663c6ba5db229354e8c",
        train="280d3b6dd727c0c4083fa20af4ef194b1c8f9242",
        dev="01101b0087171ca6d27f87d24f993af286adf750",
        test="ddb238ebd54508714a5d975fb5f29de5fcc580d6",
    ),
    "id_gsd": Treebank(
        "UD_Indonesian-GSD",
        commit="a1222f691d5437be4c7e8db11a2c31e68f1a7d01",
        train="074c37c2011da0a86db65ecbab641a67ebd885c3",
        dev="2170bb3f688d8cfb434e2aee253bce3cb0e6ca0d",
        test="db96fb2ab579ac8508f1696b0cae2257838bceb1",
    ),
    "ja_gsd": Treebank(
        "UD_Japanese-GSD",
        commit="8e5794fae6d25796437a64a08c497a5c870b7b09",
        train="ccbd81cd9319b99f71db9cf092408f2fa407976f",
        dev="4d620ec9079585dfbcdbffa31d0b0ce996b296cf",
        test="880d599a2971cae417cfd2ba6404114653c9c550",
    ),
    "nl_alpino": Treebank(
        "UD_Dutch-Alpino",
        commit="b323b32cdd66ef2a9c7c86ed078620e103e078dc",
        train="ef5f7cd487c2ec52ca20904f1388ea0f9f92796e",
        dev="40a2faad29893874d7001036aa3d6bd9de1c39cc",
        test="12e94f9e690483cb42e471e4a2190410b778a11f",
    ),
    "ru_gsd": Treebank(
        "UD_Russian-GSD",
        commit="27975702bf9507f0a244007f47345239a2d39c2f",
        train="0b44cb343f2bfc70484b903c7df94c0764c2428b",
        dev="9b7d9a98fad6967dd2afc89511092ef66ef2afb1",
        test="cda06d77bd5bb40c3404dae961c0eea49a9cbb61",
    ),
    "tr_boun": Treebank(
        "UD_Turkish-BOUN",
        commit="cfa62ac55a426d596700eceac436944e5cf0a967",
        train="ecde233b82612751fa8a8be181767b378e2caa2c",
        dev="f6662d53e1128553704a93a43c942e822266d34a",
        test="aad428c8340fa26068254b310c2c7adcde32166d",
    ),
    "vi_vtb": Treebank(
        "UD_Vietnamese-VTB",
        commit="c1a8853e9ba599e0c0825f5960a1d7cdd2712ea3",
        train="b9770becafcda80e7dd432151c19e65ed4fff852",
        dev="aa3e2b59e85c8c54c28ea9f8da814f1368b63f80",
        test="29cfccf7bc782829f77d039db5d906157a747ae6",
    ),
    "zh_gsd": Treebank(
        "UD_Chinese-GSD",
        commit="a7cb4270c8ea437d7f2cd7978b0dcc0941cb7266",
        train="d6b3581ea606424e295afc20bd3917c06efddd90",
        dev="138124a9029ce76b79afda4879c51ca31164e36f",
        test="9b83830f9d76543593a4905165875bccbac50a1b",
    ),
}
