site_name: syntactic-w2v
site_description: Word embeddings from any notion of context
site_dir: build/site
use_directory_urls: false  # So that the links work when the manual is opened from disk.
exclude_docs: refresh.py
extra_css: [manual.css]
theme:
  name: readthedocs

nav:
  - Overview: index.md
  - Installing: installing.md
  - Windows and macOS: windows.md
  - Guides:
      - Vectors from your own text: tutorial.md
      - Which context to choose: choosing.md
      - What changed, and when: when.md
      - Coming from gensim: from-gensim.md
  - Data:
      - Parsing raw text: parsing.md
      - Tables: tables.md
      - Cleaning: cleaning.md
      - The fast parser: fast-parser.md
      - Corpora: corpus.md
      - Phrases: phrases.md
      - Sample data: datasets.md
  - Contexts:
      - Contexts: contexts.md
      - Semantic roles: roles.md
      - Pairs: pairs.md
  - Models:
      - Training: training.md
      - Training on a GPU: gpu.md
      - The recipe: recipe.md
      - PPMI, SVD, GloVe and Brown: count-models.md
      - Differences from gensim: gensim.md
      - Replacing word2vecf: word2vecf.md
      - Export: export.md
      - Large corpora and clusters: scale.md
  - Questions:
      - Sketches and stability: questions.md
      - Comparing corpora: change.md
      - Timelines: timeline.md
      - Regression: regression.md
  - Evaluation:
      - Scoring vectors: evaluation.md
      - Ensembles: ensembles.md
      - Studies: study.md
      - Results on Wikipedia: results.md
  - API reference:
      - Overview and terms: api.md
      - Corpora: api/corpus.md
      - Parsers and roles: api/parsing.md
      - Contexts and pairs: api/contexts.md
      - word2vec and the recipe: api/training.md
      - Count models: api/count-models.md
      - Export: api/export.md
      - Questions about a word: api/words.md
      - Change and difference: api/change.md
      - Analogies: api/analogies.md
      - Similarity and probes: api/similarity.md
      - Ensembles: api/ensembles.md
      - Studies and clusters: api/study.md
      - Errors and warnings: api/errors.md
  - Technical notes:
      - Formats and limits: formats.md
      - The kernel: kernel.md
      - Benchmarks: benchmarks.md
      - Architecture: architecture.md

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            show_overloads: false
            group_by_category: false
            merge_init_into_class: true
            separate_signature: true
            inherited_members: true
            members_order: source
            filters: ["!^_"]
            docstring_section_style: list
            docstring_options:
              warn_unknown_params: false  # The entries under "Keyword Args" are not in the signature.
              warn_missing_types: false
              returns_multiple_items: false  # A "Returns" is one entry, however many lines it has.
