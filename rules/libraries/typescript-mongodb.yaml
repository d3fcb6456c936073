name: mongodb
title: MongoDB and Mongoose
language: typescript
modules: [mongodb, mongoose]
checked: "mongodb 7.10.1, mongoose 9.13.6"

stores:
  - call:
      - "{insertOne,insertMany,updateOne,updateMany,replaceOne,bulkWrite,create,save}"
      - "{findOneAndUpdate,findOneAndReplace,findByIdAndUpdate}"
    does: write
    kind: table
    key: [receiver]
  - {call: ["{find,findOne,findById,exists,distinct,countDocuments,aggregate}"], does: read, kind: table, key: [receiver]}
