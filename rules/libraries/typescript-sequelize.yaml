name: sequelize
title: Sequelize
language: typescript
modules: [sequelize, sequelize-typescript, "@sequelize/core"]
checked: "sequelize 6.37.8"

stores:
  - {call: ["{create,bulkCreate,upsert,update,save,increment}"], does: write, kind: table, key: [receiver]}
  - {call: ["{findAll,findOne,findByPk,findOrCreate,findAndCountAll,count,max}"], does: read, kind: table, key: [receiver]}
  - {call: [query], does: sql, kind: table}
