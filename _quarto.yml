project:
  type: website

format:
  html:
    theme: cosmo
    toc: true
    css: styles.css
    code-overflow: wrap
    tbl-colwidths: false
    grid:
      body-width: 1100px
      margin-width: 180px

website:
  search: true
  navbar:
    background: primary
  sidebar:
    style: floating
    collapse-level: 1
    contents:
      - index.ipynb
      - section: Guide
        contents: guide/*
      - section: The papers
        contents: papers/*
      - section: Experiments
        contents: experiments/*
      - section: Methods
        contents: methods/*
      - section: Models
        contents: models/*
      - section: Classifier and commands
        contents: product/*
      - section: Core
        contents: core/*

metadata-files: [nbdev.yml]
