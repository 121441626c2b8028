format: 1
classes:
  shop:Customer:
    count: 100
    properties:
      shop:phone: {presence: 0.3, faker: phone_number}
  shop:Product: {rows: shop-products.csv}
  shop:Order:
    count: 500
    properties:
      shop:line: {count: 1..4, owned: true}
      shop:customer: {skew: 1}
      shop:status: {values: {open: 2, shipped: 7, cancelled: 1}}
      shop:ordered: {between: [2024-01-01, 2024-12-31]}
      shop:shipped: {when: '?status = "shipped"', after: shop:ordered, by: [P1D, P5D]}
  shop:OrderLine:
    properties:
      shop:quantity: {between: [1, 6]}
      shop:unitPrice: {normal: [4, 1.5]}
      shop:total: {expression: '?quantity * ?unitPrice'}
