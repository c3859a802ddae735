project:
  type: website

format:
  html:
    theme: cosmo
    toc: true
    html-math-method: mathml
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
      - section: The paper modules
        contents: guide/reference/*
      - section: The papers
        contents: papers/*
      - section: Beyond the papers
        contents: beyond/*
      - section: How studies run
        contents: study/*
      - section: Classifier
        contents: classifier/*
      - section: Making the ready model
        contents: ready/*
      - section: Commands
        contents: commands/*
      - section: Models
        contents: models/*
      - section: Text
        contents: text/*
      - section: Files
        contents: files/*

metadata-files: [nbdev.yml]
